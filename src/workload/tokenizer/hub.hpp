#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wattmark::workload::tokenizer {

// By HF_HUB_OFFLINE, which --offline sets.
bool hub_is_offline();

// A model on the Hugging Face hub.
struct HubModel {
  std::string name;
  std::string revision;
};

// Reads [OWNER/]NAME[@REVISION]. Empty for anything else, so a name can reach no other URL or cache folder.
std::optional<HubModel> parse_hub_model(std::string_view text);

// The model's tokenizer file in Hugging Face's cache or in ours.
std::optional<std::string> cached_tokenizer(const HubModel& model);

struct HubFile {
  std::string url;
  std::string content;
  std::optional<std::string> cache_path;  // Empty if this user has no cache folder.
};

// Throws InputError.
HubFile download_tokenizer(const HubModel& model);

}  // namespace wattmark::workload::tokenizer
