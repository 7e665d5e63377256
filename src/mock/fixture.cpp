#include "mock/fixture.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/json.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "mock/replies.hpp"

namespace wattmark::mock {
namespace {

std::optional<std::string_view> fixture_text(const json::value& request) {
  for (const char* name : {"text", "prompt"}) {
    if (const auto text = string_member(request, name)) return text;
  }
  const json::value* messages = member(request, "messages");
  if (messages == nullptr || !messages->is_array() || messages->get_array().empty()) return std::nullopt;
  return string_member(messages->get_array().front(), "content");
}

void read_simulation(const json::value& simulation, const std::string& path, Fixture& fixture) {
  const std::string remedy = R"(write it like {"ttft_ms": 20, "chunk_interval_ms": 5})";
  if (!simulation.is_object()) throw InputError({path}, "'simulation' is not an object", remedy);
  for (const auto& field : simulation.get_object()) {
    const std::string_view key = field.key();
    if (key != "ttft_ms" && key != "chunk_interval_ms")
      throw InputError({path}, fmt::format("unknown key '{}' in 'simulation'", printable(key, 60)), remedy);
    const auto ms = number_member(simulation, key);
    if (!ms || *ms < 0 || *ms > 3'600'000)
      throw InputError({path}, fmt::format("'{}' must be a number from 0 to 3600000", key), remedy);
    (key == "ttft_ms" ? fixture.ttft : fixture.chunk_interval) = from_ms(*ms);
  }
}

void read_response(const json::value* response, const std::string& path, Fixture& fixture) {
  const auto status = response != nullptr ? number_member(*response, "status") : std::nullopt;
  if (!status || *status < 200 || *status > 599 || *status != std::floor(*status)) {
    throw InputError({path}, "'expected_response' needs a 'status' from 200 to 599",
                     R"(write it like {"status": 200, "body": {...}})");
  }
  fixture.status = static_cast<int>(*status);
  fixture.stream = fixture.stream && fixture.status == 200;
  const json::value* body = member(*response, "body");
  if (body != nullptr && fixture.stream && body->is_array()) {
    for (const auto& item : body->get_array()) fixture.pieces.push_back(compact_json(item));
  } else {
    fixture.pieces.push_back(body != nullptr ? compact_json(*body) : "null");
  }
}

}  // namespace

std::optional<Fixture> read_fixture(const std::string& path) {
  const json::value root = parse_json(read_text_file(path, 16 * mebibyte), {path, 1});
  const json::value* route = member(root, "route");
  if (route != nullptr && string_member(*route, "connection_mode") == "grpc") return std::nullopt;

  const auto model = string_member(root, "model");
  if (!model)
    throw InputError({path}, "the fixture has no 'model'", "give one JSON object in Atomesh's format");
  const auto endpoint = endpoint_at(string_member(root, "endpoint").value_or(""));
  if (!endpoint) {
    throw InputError({path}, "the fixture has no 'endpoint' that is served",
                     "use /v1/chat/completions, /v1/completions or /generate");
  }
  Fixture fixture{.model = std::string(*model), .endpoint = *endpoint};
  if (const json::value* request = member(root, "request")) {
    fixture.first_text = fixture_text(*request);
    const json::value* stream = member(*request, "stream");
    fixture.stream = stream != nullptr && stream->is_bool() && stream->get_bool();
  }
  read_response(member(root, "expected_response"), path, fixture);
  if (const json::value* simulation = member(root, "simulation")) read_simulation(*simulation, path, fixture);
  return fixture;
}

const Fixture& matching_fixture(std::span<const Fixture> fixtures, const Order& order) {
  for (const Fixture& fixture : fixtures) {
    if (fixture.endpoint == order.endpoint && (!fixture.first_text || fixture.first_text == order.first_text))
      return fixture;
  }
  throw Refusal("no fixture has this endpoint and first prompt text", 404);
}

}  // namespace wattmark::mock
