#pragma once

#include <span>

#include "matrix/case.hpp"

namespace wattmark::matrix {

// Makes `shown`, and learns the role's secrets on the way.
void hide_secrets(Role& role, Secrets& secrets);

// Fills in the GPUs and settings that key and label a case's curves, from its first phase's roles. For each
// kind of role, `program_words` says how many of its first words are no setting.
void describe_roles(Case& resolved, const std::map<RoleKind, std::size_t>& program_words,
                    bool last_flag_counts);

// Hides the secrets that were met later in the file.
void hide_late_secrets(Case& resolved, const Secrets& secrets);

}  // namespace wattmark::matrix
