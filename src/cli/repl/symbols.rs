//! Types a symbol by its LaTeX name, as `\alpha` for `α`.

use rustyline::completion::Pair;

/// Each name, and then its symbol.
const NAMED: &str = "
    alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι
    kappa κ varkappa ϰ lambda λ mu μ nu ν xi ξ omicron ο pi π varpi ϖ rho ρ varrho ϱ sigma σ
    varsigma ς tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ omega ω
    Alpha Α Beta Β Gamma Γ Delta Δ Epsilon Ε Zeta Ζ Eta Η Theta Θ Iota Ι Kappa Κ Lambda Λ Mu Μ Nu Ν
    Xi Ξ Omicron Ο Pi Π Rho Ρ Sigma Σ Tau Τ Upsilon Υ Phi Φ Chi Χ Psi Ψ Omega Ω
    euler ℯ hbar ħ hslash ℏ ell ℓ aleph ℵ Re ℜ Im ℑ wp ℘ AA Å partial ∂ nabla ∇ infty ∞ degree °
    emptyset ∅ varnothing ∅ forall ∀ exists ∃ nexists ∄ top ⊤ bot ⊥ angle ∠ prime ′ pprime ″
    sum ∑ prod ∏ coprod ∐ int ∫ iint ∬ oint ∮ bigcap ⋂ bigcup ⋃ bigoplus ⨁ bigotimes ⨂
    le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ equiv ≡ nequiv ≢ approx ≈ napprox ≉ sim ∼ simeq ≃ cong ≅
    propto ∝ ll ≪ gg ≫ prec ≺ succ ≻ preceq ⪯ succeq ⪰ perp ⟂ parallel ∥ mid ∣ vdash ⊢ models ⊧
    in ∈ notin ∉ ni ∋ nni ∌ subset ⊂ supset ⊃ subseteq ⊆ supseteq ⊇ nsubseteq ⊈ nsupseteq ⊉
    subsetneq ⊊ supsetneq ⊋ sqsubseteq ⊑ sqsupseteq ⊒ cap ∩ cup ∪ sqcap ⊓ sqcup ⊔ uplus ⊎
    div ÷ times × cdot ⋅ circ ∘ pm ± mp ∓ ast ∗ star ⋆ bullet • setminus ∖ dagger † diamond ⋄
    sqrt √ cbrt ∛ fourthroot ∜ neg ¬ wedge ∧ vee ∨ xor ⊻ veebar ⊻ nand ⊼ nor ⊽
    oplus ⊕ ominus ⊖ otimes ⊗ oslash ⊘ odot ⊙ boxplus ⊞ boxtimes ⊠ ltimes ⋉ rtimes ⋊
    to → rightarrow → leftarrow ← uparrow ↑ downarrow ↓ leftrightarrow ↔ mapsto ↦ implies ⟹ iff ⟺
    Rightarrow ⇒ Leftarrow ⇐ Leftrightarrow ⇔ longrightarrow ⟶ longleftarrow ⟵
    ldots … dots … cdots ⋯ vdots ⋮ ddots ⋱ langle ⟨ rangle ⟩ lceil ⌈ rceil ⌉ lfloor ⌊ rfloor ⌋
    checkmark ✓ euro € sterling £ yen ¥ copyright © S § emdash — endash – square □ blacksquare ■
    hat \u{302} tilde \u{303} bar \u{304} breve \u{306} dot \u{307} ddot \u{308} check \u{30c}
    acute \u{301} grave \u{300} vec \u{20d7}
    _beta ᵦ _gamma ᵧ _rho ᵨ _phi ᵩ _chi ᵪ ^alpha ᵅ ^beta ᵝ ^gamma ᵞ ^delta ᵟ ^theta ᶿ ^phi ᵠ
";

const LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// A prefix, the characters that may follow it, and what each becomes.
const FAMILIES: [(&str, &str, &str); 7] = [
    ("_", "0123456789+-=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"),
    ("^", "0123456789+-=()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"),
    ("^", "ABDEGHIJKLMNOPRTUVW", "ᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ"),
    ("bb", LETTERS, "𝔸𝔹ℂ𝔻𝔼𝔽𝔾ℍ𝕀𝕁𝕂𝕃𝕄ℕ𝕆ℙℚℝ𝕊𝕋𝕌𝕍𝕎𝕏𝕐ℤ𝕒𝕓𝕔𝕕𝕖𝕗𝕘𝕙𝕚𝕛𝕜𝕝𝕞𝕟𝕠𝕡𝕢𝕣𝕤𝕥𝕦𝕧𝕨𝕩𝕪𝕫"),
    ("bf", LETTERS, "𝐀𝐁𝐂𝐃𝐄𝐅𝐆𝐇𝐈𝐉𝐊𝐋𝐌𝐍𝐎𝐏𝐐𝐑𝐒𝐓𝐔𝐕𝐖𝐗𝐘𝐙𝐚𝐛𝐜𝐝𝐞𝐟𝐠𝐡𝐢𝐣𝐤𝐥𝐦𝐧𝐨𝐩𝐪𝐫𝐬𝐭𝐮𝐯𝐰𝐱𝐲𝐳"),
    ("frak", LETTERS, "𝔄𝔅ℭ𝔇𝔈𝔉𝔊ℌℑ𝔍𝔎𝔏𝔐𝔑𝔒𝔓𝔔ℜ𝔖𝔗𝔘𝔙𝔚𝔛𝔜ℨ𝔞𝔟𝔠𝔡𝔢𝔣𝔤𝔥𝔦𝔧𝔨𝔩𝔪𝔫𝔬𝔭𝔮𝔯𝔰𝔱𝔲𝔳𝔴𝔵𝔶𝔷"),
    ("scr", LETTERS, "𝒜ℬ𝒞𝒟ℰℱ𝒢ℋℐ𝒥𝒦ℒℳ𝒩𝒪𝒫𝒬ℛ𝒮𝒯𝒰𝒱𝒲𝒳𝒴𝒵𝒶𝒷𝒸𝒹ℯ𝒻ℊ𝒽𝒾𝒿𝓀𝓁𝓂𝓃ℴ𝓅𝓆𝓇𝓈𝓉𝓊𝓋𝓌𝓍𝓎𝓏"),
];

fn all() -> impl Iterator<Item = (String, String)> {
    let mut words = NAMED.split_ascii_whitespace().map(String::from);
    let members = FAMILIES.into_iter().flat_map(|(prefix, keys, symbols)| {
        keys.chars()
            .zip(symbols.chars())
            .map(move |(key, it)| (format!("{prefix}{key}"), it.into()))
    });
    std::iter::from_fn(move || words.next().zip(words.next())).chain(members)
}

/// The symbol of this name. A subscript or a superscript may have several characters, as `_12`.
fn symbol(name: &str) -> Option<String> {
    let exact = |name: &str| all().find(|(known, _)| known == name).map(|(_, symbol)| symbol);
    exact(name).or_else(|| {
        let keys = name.strip_prefix(['_', '^']).filter(|keys| !keys.is_empty())?;
        keys.chars().map(|key| exact(&format!("{}{key}", &name[..1]))).collect()
    })
}

/// Where the name that ends `text` begins, with its symbol, or else the names that it may become.
pub fn complete(text: &str) -> Option<(usize, Vec<Pair>)> {
    let start = text.rfind('\\')?;
    let name = &text[start + 1..];
    let mut longer: Vec<_> = all().filter(|(known, _)| known.starts_with(name)).collect();
    let only = (longer.len() == 1).then(|| longer[0].1.clone());
    if let Some(symbol) = symbol(name).or(only) {
        return Some((start, vec![Pair { display: symbol.clone(), replacement: symbol }]));
    }
    longer.sort();
    let pair = |(name, symbol)| Pair {
        display: format!("\\{name} {symbol}"),
        replacement: format!("\\{name}"),
    };
    (!longer.is_empty()).then(|| (start, longer.into_iter().map(pair).collect()))
}
