#pragma once

#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/config.hpp"

namespace wattmark::mesh {

enum class Endpoint : std::uint8_t { chat, completions, generate };
constexpr std::array<std::string_view, 3> endpoint_names{"chat", "completions", "generate"};
constexpr std::array<std::string_view, 3> endpoint_paths{"/v1/chat/completions", "/v1/completions",
                                                         "/generate"};

constexpr std::size_t max_order_members = 1024;
constexpr std::size_t max_batch_items = 65536;

// How a body differs from the client's.
struct Edit {
  std::vector<std::string_view> dropped;
  std::string added;  // Members, each after a comma.

  // `value` is JSON text. More may be appended to the result until the next call.
  std::string& set(std::string_view key, std::string_view value = {});
  void clear();
};

// A client's JSON body, read only as far as routing needs.
class Order {
 public:
  // Returns what is wrong with the body, or nothing.
  std::string_view read(std::string body, Endpoint endpoint);
  // Frees the body.
  void clear();

  Endpoint endpoint() const { return endpoint_; }
  std::string_view model() const { return model_; }
  bool streams() const { return streams_; }
  // The text of a member's value; empty if there is none.
  std::string_view raw(std::string_view key) const;
  // How many generations it asks for, if it has the shape of a batch; else 0.
  std::size_t batch_items() const;

  // Appends the prompt, or a chat's whole history. Stops soon after `enough` bytes.
  void append_text(std::string& out, std::size_t enough) const;
  // Appends Content-Length, the blank line and the edited body. All other bytes stay as the client wrote
  // them.
  void append_payload(std::string& out, const Edit& edit) const;

 private:
  struct Member {
    std::string_view key, value, whole;
  };

  std::string_view plain(std::string_view contents);
  std::string_view prompt() const;

  std::string body_;
  std::vector<Member> members_;
  std::forward_list<std::string> unescaped_;
  std::string_view model_;
  Endpoint endpoint_ = Endpoint::chat;
  bool streams_ = false;
};

}  // namespace wattmark::mesh
