#include "eval/swebench_docker.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/random.hpp"
#include "base/replace.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "eval/swebench_files.hpp"

namespace wattmark::eval {
namespace {

constexpr Duration docker_patience = std::chrono::minutes(10);  // Removing 300 images takes minutes.
constexpr std::string_view task_image_prefix = "swebench/sweb.eval.";

// As `docker images` names it.
std::string image_of_task(const std::string& id) {
  return fmt::format("{}x86_64.{}:latest", task_image_prefix, with_all_replaced(lowered(id), "__", "_1776_"));
}

std::string without_registry(const std::string& image) {
  const auto at = image.find(task_image_prefix);
  return at == std::string::npos ? image : image.substr(at);
}

std::vector<std::string> followed_by(std::vector<std::string> argv, const std::set<std::string>& names) {
  argv.insert(argv.end(), names.begin(), names.end());
  return argv;
}

}  // namespace

void check_docker(const Programs& programs, double min_free_gib) {
  const auto info =
      programs.ask({"docker", "info", "--format", "{{.DockerRootDir}}"}, std::chrono::minutes(1));
  std::string root;
  for_each_line(info.text, [&](std::string_view line, std::size_t) {
    if (line.starts_with('/')) root = line;  // Warnings may come with it.
  });
  if (!info.fault.empty() || root.empty()) {
    throw InputError(fmt::format("SWE-bench needs Docker, but `docker info` {}: {}",
                                 info.fault.empty() ? "says" : info.fault, printable(trimmed(info.text))),
                     "install Docker, start it, and let this user use it");
  }
  if (min_free_gib == 0) return;
  constexpr const char* lower_it = "lower --min-free-gib or the matrix's 'accuracy.min_free_gib'";
  std::error_code error;
  const double free_gib = static_cast<double>(std::filesystem::space(root, error).available) / 0x1p30;
  if (error) {
    throw InputError(fmt::format("the room in Docker's {} is unknown: {}", printable(root), error.message()),
                     fmt::format("if Docker runs elsewhere, check there and {} to 0", lower_it));
  }
  if (free_gib >= min_free_gib) return;
  throw InputError(fmt::format("SWE-bench's images need {:g} GiB, and Docker's {} has {:.1f} GiB free",
                               min_free_gib, printable(root), free_gib),
                   fmt::format("make room, or for a few tasks {}", lower_it));
}

DockerShare::DockerShare(const Programs& programs, std::string folder, const Control& control)
    : programs_(programs), folder_(std::move(folder)), control_(control) {
  const json::value earlier = json_file_or_null(folder_ + "/docker.json");
  run_id_ = string_member(earlier, "run_id").value_or("");
  if (run_id_.empty()) run_id_ = fmt::format("wattmark-{:014x}", fresh_seed());
  if (member(earlier, "images_before") != nullptr) {
    images_before_ = texts_in(earlier, "images_before");
    remove_containers();
  } else {
    images_before_ = task_images();
    write_down(true);
  }
}

DockerShare::~DockerShare() {
  try {
    remove_containers();
    for (const std::string& id : tasks_begun(folder_)) images_used_.insert(image_of_task(id));
    std::set<std::string> pulled = task_images();
    std::erase_if(pulled, [&](const std::string& image) {
      return images_before_.contains(image) || !images_used_.contains(image);
    });
    // Without --force, Docker keeps an image that someone else has since begun to use.
    if (!pulled.empty()) lines_of(followed_by({"docker", "rmi"}, pulled));
    write_down(false);
  } catch (const std::exception& error) {
    const auto* known = dynamic_cast<const Error*>(&error);
    control_.note(fmt::format("warning: containers or images of {} may be left: {}", run_id_,
                              known != nullptr ? known->problem() : error.what()));
  }
}

void DockerShare::remove_containers() {
  std::set<std::string> containers;
  for (const std::string& filter : {"label=" + label(), "name=" + run_id_}) {
    for (const std::string& line :
         lines_of({"docker", "ps", "--all", "--filter", filter, "--format", "{{.ID}} {{.Image}}"})) {
      const auto words = split(line, ' ');
      if (words.size() != 2 || words[0].find_first_not_of("0123456789abcdef") != std::string_view::npos)
        continue;
      containers.emplace(words[0]);
      images_used_.insert(without_registry(std::string(words[1])));
    }
  }
  // It fails for one that is removing itself just then, which is as good.
  if (!containers.empty())
    programs_.ask(followed_by({"docker", "rm", "--force"}, containers), docker_patience);
}

std::set<std::string> DockerShare::lines_of(const std::vector<std::string>& argv) const {
  const auto output = programs_.ask(argv, docker_patience);
  if (!output.fault.empty())
    throw Failure(fmt::format("docker {} {}: {}", argv[1], output.fault, printable(trimmed(output.text))));
  std::set<std::string> lines;
  for_each_line(output.text, [&](std::string_view line, std::size_t) { lines.emplace(line); });
  return lines;
}

std::set<std::string> DockerShare::task_images() const {
  std::set<std::string> images;
  for (const std::string& image : lines_of({"docker", "images", "--format", "{{.Repository}}:{{.Tag}}"})) {
    if (image.find(task_image_prefix) != std::string::npos) images.insert(without_registry(image));
  }
  return images;
}

void DockerShare::write_down(bool holding) const {
  json::object record{{"run_id", run_id_}};
  if (holding) record["images_before"] = json::array(images_before_.begin(), images_before_.end());
  write_file(folder_ + "/docker.json", pretty_json(record));
}

}  // namespace wattmark::eval
