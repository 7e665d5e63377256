wattmark_tests(store wattmark_store SQLite::SQLite3)
