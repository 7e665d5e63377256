#pragma once

#include <map>
#include <string>
#include <string_view>

#include "cli/command.hpp"
#include "records/point.hpp"

namespace wattmark::cli {

// A tag's or setting's value as it is stored: without the keys and passwords that its name or text gives
// away.
std::string without_secrets(std::string_view name, std::string_view value);

void add_tag_flag(Command& command, std::map<std::string, std::string>& tags);
void add_setting_flag(Command& command, records::Deployment& deployment);

}  // namespace wattmark::cli
