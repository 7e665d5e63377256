namespace wattmark {}
