"""TeX's accents and symbols: decoding them, and escaping text with them."""
