//! Julia's operators: how they are spelled and how tightly they bind.

use super::characters::{canonical, suffix_length};
use crate::ast::Name;

/// The levels of binary operator, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Assignment,
    Pair,
    Conditional,
    Arrow,
    Or,
    And,
    Comparison,
    PipeLeft,
    PipeRight,
    Range,
    Sum,
    Product,
    Rational,
    Shift,
    /// The operators that are never binary, such as `!` and `√`.
    Prefix,
    Power,
    /// `::`
    Declaration,
}

impl Precedence {
    /// The loosest level that the right operand of such an operator may have without parentheses.
    pub fn of_right_operand(self) -> Precedence {
        use Precedence::*;
        match self {
            Assignment | Pair | Conditional | Arrow | Or | And | PipeLeft | Power => self,
            Comparison => PipeLeft,
            PipeRight => Range,
            Range => Sum,
            Sum => Product,
            Product => Rational,
            Rational => Shift,
            Shift | Prefix => Prefix,
            Declaration => Declaration,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Operator {
    /// With its suffix and without its dot.
    pub name: Name,
    pub precedence: Precedence,
    pub dotted: bool,
}

impl Operator {
    /// Whether it is syntax, and so cannot be named as a function.
    pub fn is_syntactic(&self) -> bool {
        match self.precedence {
            Precedence::Assignment => self.name != "~",
            Precedence::Or | Precedence::And | Precedence::Declaration => true,
            _ => false,
        }
    }
}

/// Whether `name x` calls the function `name`.
pub fn is_unary(name: &str) -> bool {
    matches!(name, "+" | "-" | "!" | "~" | "¬" | "√" | "∛" | "∜" | "⋆" | "±" | "∓")
}

/// Whether a run of this operator is one call with many arguments.
pub fn is_variadic(name: &str) -> bool {
    matches!(name, "+" | "++" | "*")
}

pub fn takes_dot(name: &str) -> bool {
    !matches!(name, ":" | "::" | ":=" | "$" | "$=" | "..")
}

pub fn takes_suffix(name: &str, precedence: Precedence) -> bool {
    use Precedence::*;
    !matches!(precedence, Assignment | Or | And | Prefix | Declaration)
        && !matches!(name, "<:" | ">:" | ":" | ".." | "$")
}

/// No operator has more characters than `>>>=` and `<-->`.
const LONGEST_OPERATOR: usize = 4;

/// The length in bytes and the level of the longest operator that `text` begins with.
pub fn longest_operator(text: &str) -> Option<(usize, Precedence)> {
    let first = text.chars().next()?;
    if first.is_ascii() {
        let symbols = text.bytes().take(LONGEST_OPERATOR).take_while(u8::is_ascii_punctuation);
        let mut lengths = (1..=symbols.count()).rev();
        return lengths.find_map(|length| Some((length, ascii_precedence(&text[..length])?)));
    }
    let (length, first) = (first.len_utf8(), canonical(first));
    if matches!(first, '÷' | '⊻' | '-') && text[length..].starts_with('=') {
        return Some((length + 1, Precedence::Assignment));
    }
    if first == '-' {
        return Some((length, Precedence::Sum));
    }
    let level = UNICODE_OPERATORS.iter().find(|(_, operators)| operators.contains(first));
    level.map(|&(precedence, _)| (length, precedence))
}

/// The level of the operator that the whole of `spelling` is, with any dot and suffix.
pub fn spelled_operator(spelling: &str) -> Option<Precedence> {
    let name = spelling.strip_prefix('.').filter(|name| *name != ".").unwrap_or(spelling);
    let (length, precedence) = longest_operator(name)?;
    (length + suffix_length(&name[length..]) == name.len()).then_some(precedence)
}

fn ascii_precedence(spelling: &str) -> Option<Precedence> {
    Some(match spelling {
        "=" | "+=" | "-=" | "*=" | "/=" | "//=" | "\\=" | "^=" | "%=" | "<<=" | ">>=" | ">>>="
        | "|=" | "&=" | "$=" | ":=" | "~" => Precedence::Assignment,
        "=>" => Precedence::Pair,
        "-->" | "<--" | "<-->" => Precedence::Arrow,
        "||" => Precedence::Or,
        "&&" => Precedence::And,
        "<" | ">" | "<=" | ">=" | "==" | "===" | "!=" | "!==" | "<:" | ">:" => {
            Precedence::Comparison
        }
        "<|" => Precedence::PipeLeft,
        "|>" => Precedence::PipeRight,
        ":" | ".." => Precedence::Range,
        "+" | "-" | "++" | "|" | "$" => Precedence::Sum,
        "*" | "/" | "%" | "&" | "\\" => Precedence::Product,
        "//" => Precedence::Rational,
        "<<" | ">>" | ">>>" => Precedence::Shift,
        "!" => Precedence::Prefix,
        "^" => Precedence::Power,
        "::" => Precedence::Declaration,
        _ => return None,
    })
}

/// The operators of one character beyond ASCII, with the most used levels first.
#[rustfmt::skip]
const UNICODE_OPERATORS: [(Precedence, &str); 8] = [
    (Precedence::Product, "×÷⅋∗∘∙∤∧∩≀⊍⊓⊗⊘⊙⊚⊛⊠⊡⊼⋄⋅⋆⋇⋉⋊⋋⋌⋏⋒⌿▷⟑⟕⟖⟗⦸⦼⦾⦿⧶⧷⨇⨝⨟⨰⨱⨲⨳⨴⨵⨶⨷⨸⨻⨼⨽⩀⩃⩄\
        ⩋⩍⩎⩑⩓⩕⩘⩚⩜⩞⩟⩠⫛"),
    (Precedence::Sum, "¦±∓∔∨∪∸≏⊎⊔⊕⊖⊞⊟⊻⊽⋎⋓⟇⧺⧻⨈⨢⨣⨤⨥⨦⨧⨨⨩⨪⨫⨬⨭⨮⨹⨺⩁⩂⩅⩊⩌⩏⩐⩒⩔⩖⩗⩛⩝⩡⩢⩣"),
    (Precedence::Comparison, "∈∉∊∋∌∍∝∥∦∷∺∻∽∾≁≂≃≄≅≆≇≈≉≊≋≌≍≎≐≑≒≓≖≗≘≙≚≛≜≝≞≟≠≡≢≣≤≥≦≧≨≩≪≫≬≭≮≯≰≱\
        ≲≳≴≵≶≷≸≹≺≻≼≽≾≿⊀⊁⊂⊃⊄⊅⊆⊇⊈⊉⊊⊋⊏⊐⊑⊒⊜⊢⊣⊩⊬⊮⊰⊱⊲⊳⊴⊵⊶⊷⋍⋐⋑⋕⋖⋗⋘⋙⋚⋛⋜⋝⋞⋟⋠⋡\
        ⋢⋣⋤⋥⋦⋧⋨⋩⋪⋫⋬⋭⋲⋳⋴⋵⋶⋷⋸⋹⋺⋻⋼⋽⋾⋿⟂⟈⟉⟒⦷⧀⧁⧡⧣⧤⧥⩦⩧⩪⩫⩬⩭⩮⩯⩰⩱⩲⩳⩵⩶⩷⩸⩹⩺⩻⩼⩽⩾⩿\
        ⪀⪁⪂⪃⪄⪅⪆⪇⪈⪉⪊⪋⪌⪍⪎⪏⪐⪑⪒⪓⪔⪕⪖⪗⪘⪙⪚⪛⪜⪝⪞⪟⪠⪡⪢⪣⪤⪥⪦⪧⪨⪩⪪⪫⪬⪭⪮⪯⪰⪱⪲⪳⪴⪵⪶⪷⪸⪹⪺⪻\
        ⪼⪽⪾⪿⫀⫁⫂⫃⫄⫅⫆⫇⫈⫉⫊⫋⫌⫍⫎⫏⫐⫑⫒⫓⫔⫕⫖⫗⫘⫙⫪⫫⫷⫸⫹⫺"),
    (Precedence::Prefix, "¬√∛∜"),
    (Precedence::Arrow, "←→↔↚↛↜↝↞↠↢↣↤↦↩↪↫↬↮↶↷↺↻↼↽⇀⇁⇄⇆⇇⇉⇋⇌⇍⇎⇏⇐⇒⇔⇚⇛⇜⇝⇠⇢⇴⇶⇷⇸⇹⇺⇻⇼⇽⇾⇿⟵⟶⟷⟹⟺\
        ⟻⟼⟽⟾⟿⤀⤁⤂⤃⤄⤅⤆⤇⤌⤍⤎⤏⤐⤑⤔⤕⤖⤗⤘⤝⤞⤟⤠⥄⥅⥆⥇⥈⥊⥋⥎⥐⥒⥓⥖⥗⥚⥛⥞⥟⥢⥤⥦⥧⥨⥩⥪⥫⥬⥭⥰⥷⥺⧴⬰\
        ⬱⬲⬳⬴⬵⬶⬷⬸⬹⬺⬻⬼⬽⬾⬿⭀⭁⭂⭃⭄⭇⭈⭉⭊⭋⭌￩￫"),
    (Precedence::Power, "↑↓⇵⟰⟱⤈⤉⤊⤋⤒⤓⥉⥌⥍⥏⥑⥔⥕⥘⥙⥜⥝⥠⥡⥣⥥⥮⥯￪￬"),
    (Precedence::Range, "…⁝⋮⋯⋰⋱"),
    (Precedence::Assignment, "≔≕⩴"),
];
