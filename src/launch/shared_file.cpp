#include "launch/shared_file.hpp"

#include <fcntl.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/descriptor.hpp"
#include "base/text.hpp"
#include "base/write_all.hpp"
#include "launch/log.hpp"

namespace wattmark::launch {

void publish(const std::string& path, const json::value& document) {
  make_folder(std::filesystem::path(path).parent_path());
  const std::string draft = path + ".part", text = pretty_json(document);
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  // Without the sync, another host could see the name before the content.
  if (!file || !write_all(file, text) || ::fsync(file.get()) != 0 ||
      ::rename(draft.c_str(), path.c_str()) != 0) {
    throw system_failure("cannot write " + printable(path));
  }
}

std::optional<json::value> published(const std::string& path) {
  // NFS remembers for up to a minute that a name was missing, unless its folder is opened again.
  const Descriptor folder(::open(std::filesystem::path(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return try_parse_json(text.str());
}

}  // namespace wattmark::launch
