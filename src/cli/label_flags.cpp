#include "cli/label_flags.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/flag_values.hpp"
#include "matrix/secrets.hpp"

namespace wattmark::cli {

std::string without_secrets(std::string_view name, std::string_view value) {
  return names_a_secret(name) ? "(hidden)" : matrix::Secrets().take_from(value);
}

void add_setting_flag(Command& command, records::Deployment& deployment) {
  command.option("--setting", "NAME=VALUE", "A server setting; repeat for more",
                 [&deployment](const std::string& given) {
                   const auto [name, value] = name_and_value("--setting", given);
                   deployment.settings[name] = without_secrets(name, value);
                 });
}

void add_tag_flag(Command& command, std::map<std::string, std::string>& tags) {
  command.option("--tag", "KEY=VALUE",
                 "A label of your own, as a column of `wattmark export`; repeat for more",
                 [&tags](const std::string& given) {
                   const auto mark = given.find('=');
                   const std::string key(trimmed(std::string_view(given).substr(0, mark)));
                   if (key.empty() || mark == std::string::npos)
                     throw InputError("--tag needs a key and a value", "write it as KEY=VALUE");
                   if (printable(given, 1000) != given)
                     throw InputError("--tag is not one line of at most 1,000 bytes of UTF-8", "shorten it");
                   tags[key] = without_secrets(key, given.substr(mark + 1));
                 });
}

}  // namespace wattmark::cli
