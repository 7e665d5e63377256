#pragma once

#include <span>

#include "store/sqlite.hpp"

namespace wattmark::store {

// SQL scripts. The nth takes a store from version n - 1 to version n; once released, it never changes.
using Migrations = std::span<const char* const>;
Migrations migrations();

// 0 for an empty file. Throws InputError if a newer release wrote the store.
std::size_t schema_version(const Connection& connection, Migrations known = migrations());

// Applies all that are missing, or none.
void migrate(const Connection& connection, Migrations known = migrations());

// Throws InputError unless the file is empty or a store. Call it first: a query could replay a foreign
// database's journal.
void refuse_foreign_file(const Connection& connection);

}  // namespace wattmark::store
