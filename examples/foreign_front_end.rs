//! A front end for a tiny Lisp, on `philia-ir` and `philia-jit` alone.
//!
//! It writes each function with the builder, whose variables spare it all thought of φ nodes, and
//! marks the calls in tail position, so that recursion can serve as a loop.

use std::collections::HashMap;
use std::error::Error;

use philia_ir::{
    Block, Builder, Const, IRCode, Location, Module, Op, Operand, Store, Type, Variable,
};
use philia_jit::{Library, Options, Runtime, Word};

const PROGRAM: &str = "
    (define (gcd a b) (if (= b 0) a (gcd b (% a b))))
    (define (even n) (if (= n 0) 1 (odd (- n 1))))
    (define (odd n) (if (= n 0) 0 (even (- n 1))))
    (define (collatz n)
        (set steps 0)
        (while (< 1 n)
            (set n (if (= (% n 2) 0) (/ n 2) (+ (* 3 n) 1)))
            (set steps (+ steps 1)))
        steps)";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

enum Form<'a> {
    Atom(&'a str),
    List(Vec<Form<'a>>),
}

/// Reads forms up to a closing parenthesis or the end.
fn read<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Vec<Form<'a>> {
    let mut forms = Vec::new();
    while let Some(token) = tokens.next().filter(|&token| token != ")") {
        forms.push(if token == "(" { Form::List(read(tokens)) } else { Form::Atom(token) });
    }
    forms
}

fn operator(name: &str) -> Option<Op> {
    Some(match name {
        "+" => Op::AddInt,
        "-" => Op::SubInt,
        "*" => Op::MulInt,
        "/" => Op::SignedDiv,
        "%" => Op::SignedRem,
        "=" => Op::EqInt,
        "<" => Op::SltInt,
        _ => return None,
    })
}

struct Writer<'a> {
    builder: Builder<'a>,
    variables: HashMap<&'a str, Variable>,
}

impl<'a> Writer<'a> {
    fn set(&mut self, name: &'a str, value: Operand) -> Result<Operand> {
        if !self.variables.contains_key(name) {
            self.variables.insert(name, self.builder.add_variable()?);
        }
        self.builder.define(self.variables[name], value)?;
        Ok(value)
    }

    /// Branches on a test, and gives the blocks for where it holds and where it does not.
    fn branch(&mut self, test: &Form<'a>) -> Result<[Block; 2]> {
        let test = self.value(test)?;
        let [then, otherwise] = [self.builder.add_block(), self.builder.add_block()];
        self.builder.branch(test, then, otherwise)?;
        Ok([then, otherwise])
    }

    fn values(&mut self, forms: &[Form<'a>]) -> Result<Vec<Operand>> {
        forms.iter().map(|form| self.value(form)).collect()
    }

    fn value(&mut self, form: &Form<'a>) -> Result<Operand> {
        match form {
            Form::Atom(name) => Ok(match self.variables.get(name) {
                Some(&variable) => self.builder.use_variable(variable)?.into(),
                None => Const::int(name.parse()?).into(),
            }),
            Form::List(list) => self.compound(list),
        }
    }

    fn compound(&mut self, list: &[Form<'a>]) -> Result<Operand> {
        match list {
            [Form::Atom("set"), Form::Atom(name), value] => {
                let value = self.value(value)?;
                self.set(name, value)
            }
            [Form::Atom("if"), test, then, otherwise] => {
                let (result, after) = (self.builder.add_variable()?, self.builder.add_block());
                for (block, arm) in self.branch(test)?.into_iter().zip([then, otherwise]) {
                    self.builder.position_at_end(block)?;
                    let value = self.value(arm)?;
                    self.builder.define(result, value)?;
                    self.builder.goto(after)?;
                }
                self.builder.position_at_end(after)?;
                Ok(self.builder.use_variable(result)?.into())
            }
            [Form::Atom("while"), test, body @ ..] => {
                let header = self.builder.add_block();
                self.builder.goto(header)?;
                self.builder.position_at_end(header)?;
                let [inside, after] = self.branch(test)?;
                self.builder.position_at_end(inside)?;
                self.values(body)?;
                self.builder.goto(header)?;
                self.builder.position_at_end(after)?;
                Ok(Const::int(0).into())
            }
            [Form::Atom(name), arguments @ ..] => {
                let arguments = self.values(arguments)?;
                Ok(Operand::Value(match operator(name) {
                    Some(op) => self.builder.op(op, arguments)?,
                    None => {
                        let callee = self.builder.global(Module::MAIN, name)?;
                        self.builder.call(callee, &arguments)?
                    }
                }))
            }
            _ => Err("a list starts with a name".into()),
        }
    }

    /// Returns the value of a form.
    fn tail(&mut self, form: &Form<'a>) -> Result<()> {
        let Form::List(list) = form else { return self.finish_with(form, false) };
        match list.as_slice() {
            [Form::Atom("if"), test, then, otherwise] => {
                for (block, arm) in self.branch(test)?.into_iter().zip([then, otherwise]) {
                    self.builder.position_at_end(block)?;
                    self.tail(arm)?;
                }
                Ok(())
            }
            [Form::Atom("set" | "while"), ..] => self.finish_with(form, false),
            [Form::Atom(name), ..] => self.finish_with(form, operator(name).is_none()),
            _ => self.finish_with(form, false),
        }
    }

    fn finish_with(&mut self, form: &Form<'a>, is_call: bool) -> Result<()> {
        let result = self.value(form)?;
        if let Some(call) = result.as_value().filter(|_| is_call) {
            self.builder.set_tail(call, true)?;
        }
        Ok(self.builder.ret(result)?)
    }
}

/// `(define (name parameters...) body...)`, in which every parameter is an integer.
fn compile(definition: &Form, store: &Store) -> Result<IRCode> {
    let Form::List(parts) = definition else { return Err("expected a definition".into()) };
    let [Form::Atom("define"), Form::List(head), body @ .., last] = parts.as_slice() else {
        return Err("expected a definition".into());
    };
    let names = head.iter().map(|it| if let Form::Atom(name) = it { Some(*name) } else { None });
    let names: Vec<_> = names.collect::<Option<_>>().ok_or("a parameter is a name")?;
    let name = names.first().ok_or("a function has a name")?;
    let mut code = IRCode::new(store.symbol(name), names.len(), Location::default());
    code.parameters[1..].fill(Type::INT64);

    let mut writer = Writer { builder: code.builder(store), variables: HashMap::new() };
    writer.builder.position_at_end(Block::ENTRY)?;
    for (index, name) in (1..).zip(&names[1..]) {
        writer.set(name, Operand::Argument(index))?;
    }
    writer.values(body)?;
    writer.tail(last)?;
    writer.builder.finish()?;
    Ok(code)
}

/// The language has no library.
struct NoLibrary;

impl Library for NoLibrary {}

/// Defines the program's functions, and gives a line for each of some calls.
pub fn run() -> Result<Vec<String>> {
    let runtime = Runtime::new(Options::default(), Box::new(NoLibrary))?;
    let failed = |failure| format!("{failure:?}");
    let spaced = PROGRAM.replace('(', " ( ").replace(')', " ) ");
    for definition in read(&mut spaced.split_whitespace()) {
        runtime.define(Module::MAIN, compile(&definition, runtime.store())?).map_err(failed)?;
    }
    let calls: [(&str, &[i64]); 3] =
        [("gcd", &[1071, 462]), ("collatz", &[27]), ("even", &[10_000_001])];
    let mut lines = Vec::new();
    for (name, arguments) in calls {
        let boxed: Vec<_> =
            arguments.iter().map(|&it| runtime.boxed(Word::Bits(Type::INT64, it as u64))).collect();
        let result = runtime.call(Module::MAIN, name, &Vec::from_iter(&boxed)).map_err(failed)?;
        let Word::Bits(_, result) = runtime.unboxed(&result) else {
            return Err("no number".into());
        };
        lines.push(format!("{name}{arguments:?} = {}", result as i64));
    }
    Ok(lines)
}

fn main() -> Result<()> {
    run()?.iter().for_each(|line| println!("{line}"));
    Ok(())
}
