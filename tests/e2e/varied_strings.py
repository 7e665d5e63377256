"""Seeded strings that reach the corners of a tokenizer: scripts, emoji, code, odd spacing and special tokens."""

import random

PROSE = [
    "The rack draws 41.5 kW, and we'll see whether it's worth $3.20/hour; they'd said I'M WRONG and YOU'VE won.",
    "Le modèle répond très vite, mais l'été coûte 1 234,56 € de plus. Größere Straßen führen über Österreich.",
    "İstanbul'da ışık hızında yanıt. Máy chủ trả lời rất nhanh. Zażółć gęślą jaźń. ǅemal it'ſ ﬁne.",
    "Сервер отвечает быстро, но потребляет много энергии. Ο ΔΡΟΜΟΣ είναι μακρύς και ήσυχος.",
    "服务器每秒生成三千个词元，功耗为七百瓦。推論は速いですが、データセンターの電力が足りません。ﾃｽﾄ ＡＢＣ１２３",
    "서버가 초당 토큰을 생성합니다. 한글 ㄱㄴㄷ",
    "الخادم يُجيب بسرعةٍ ١٢٣٤٥ مرة. הַשָּׁרָת עונה מהר. سرور ۴۵۶ بار پاسخ می\u200cدهد.",
    "सर्वर बहुत तेज़ उत्तर देता है १२३। সার্ভার দ্রুত। சேவையகம் விரைவானது. เซิร์ฟเวอร์ตอบเร็วมาก ๑๒๓",
    "😀 👍🏽 👨\u200d👩\u200d👧\u200d👦 🏳️\u200d🌈 🇯🇵🇧🇷 ❤️ 1️⃣ 🚀🚀🚀 ∑x² ≤ ½ Ⅻ ㎞ ™ 𝕏 𠮷 «—» …",
]
CODE = [
    'def mean(xs: list[float]) -> float:\n    """Average."""\n\treturn sum(xs) / len(xs)  # O(n)\n\n\n',
    "template <class T>\r\nstd::vector<T> parseHTTPReply(const char* p) {\r\n  return {0x7F, 1e-9, p[-1]};\r\n}\r\n",
    '{"path": "/v1/chat/completions?a=1&b=%20", "ids": [1234567890, 3.14159], "q": "\\u00e9\\n"}',
    "SELECT a_b, COUNT(*) FROM t WHERE x <> 'it''s' --\n/* ====== */\n<div class='a'>&amp;</div>\n//\n/",
]
SPACES = [" ", " ", " ", "", "", "  ", "\n", "\n\n", "\r\n", "\t", " \n ", " " * 9, " " * 30, "▁"]
ODD_SPACES = "\x0b\x0c\x1c\x1f\x85\xa0\u1680\u180e\u2003\u200b\u2028\u2029\u202f\u3000\ufeff"
# Blocks whose characters and normal forms every library's Unicode tables agree on.
BLOCKS = [
    (0x0000, 0x007F),
    (0x0080, 0x024F),
    (0x0300, 0x052F),
    (0x0591, 0x06FF),
    (0x0900, 0x097F),
    (0x1100, 0x11FF),
    (0x1E00, 0x20BF),
    (0x2100, 0x23FF),
    (0x2460, 0x27FF),
    (0x3000, 0x30FF),
    (0x4E00, 0x9FA5),
    (0xAC00, 0xD7A3),
    (0xE000, 0xE0FF),
    (0xFB00, 0xFB4F),
    (0xFF00, 0xFFFF),
    (0x1D400, 0x1D7FF),
    (0x1F300, 0x1F6C5),
    (0x1FA70, 0x1FAFF),
]


def fragment(rng, specials):
    kind = rng.random()
    if kind < 0.55:
        text = rng.choice(PROSE if kind < 0.4 else CODE)
        start = rng.randrange(len(text))
        return rng.choice([str, str, str, str.upper, str.title])(text[start : start + rng.randint(1, 40)])
    if kind < 0.75:
        low, high = rng.choice(BLOCKS)
        return "".join(chr(rng.randint(low, high)) for _ in range(rng.randint(1, 8)))
    if kind < 0.82:
        return str(rng.getrandbits(rng.randint(1, 64)))
    if kind < 0.87:
        return rng.choice(ODD_SPACES) * rng.randint(1, 3)
    if kind < 0.91 or not specials:
        return rng.choice(["a", "ab", "=", "-", "!", "Z", "哈", "\u0301"]) * rng.randint(2, 70)
    special = rng.choice(specials)
    return special if kind < 0.98 else special[:-1]


def varied_strings(count, specials=(), seed=1):
    rng = random.Random(seed)
    strings = ["", " ", *PROSE, *CODE]
    while len(strings) < count:
        parts = [part for _ in range(rng.randint(1, 5)) for part in (rng.choice(SPACES), fragment(rng, specials))]
        strings.append("".join(parts) + rng.choice(["", *SPACES]))
    return strings
