#pragma once

#include <string>

#include "matrix/block.hpp"
#include "matrix/case.hpp"

namespace wattmark::matrix {

// Reads what serves a case: a server to start, or the URL of one that runs. Call after read_benchmark(),
// since a server is sized for its points. `decode` is the role whose settings a lone server takes.
void read_server(const Block& settings, const Block& decode, Case& resolved);

// Fills in what may be shown and stored of the server. Call once the whole file's secrets are known.
void describe_server(Case& resolved, Secrets& secrets, const Host& host);

}  // namespace wattmark::matrix
