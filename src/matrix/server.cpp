#include "matrix/server.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "base/text.hpp"
#include "matrix/engines.hpp"
#include "matrix/flags.hpp"
#include "net/url.hpp"

namespace wattmark::matrix {
namespace {

constexpr std::string_view llama_engine = "llama.cpp";
constexpr std::string_view mock_engine = "mock";
constexpr double default_wait_server_timeout_s = 600;

using Words = std::vector<std::string>;

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

Words split_on_space(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

// Text is split on white space alone, as ATOM does, so quotes stay. A list's items are never split.
Words read_words(const std::optional<Value>& value, const Variables& placeholders) {
  if (!value) return {};
  if (value->node().kind != yaml::Kind::list) return split_on_space(value->text(placeholders));
  Words words;
  for (const Value& item : value->items()) words.push_back(item.text(placeholders));
  return words;
}

Words read_command(const Block& server, const Variables& placeholders) {
  const auto command = server.get("command");
  if (!command || command->node().kind != yaml::Kind::scalar) return read_words(command, placeholders);
  // Split before it is expanded, so that a path with spaces stays one argument.
  Words words;
  for (const std::string& word : split_on_space(command->node().text)) {
    const bool assigns = words.empty() && word.find('=') != std::string::npos;
    if (assigns || std::string_view("\"'|&;<>").find(word.front()) != std::string_view::npos ||
        word.starts_with("2>")) {
      throw InputError(
          command->where(), "'command' is written for a shell, and none runs it",
          "write it as a list of arguments, with variables under 'env', or as [sh, -c, \"...\"]");
    }
    words.push_back(server.reading().expand(word, command->where().line, placeholders));
  }
  return words;
}

std::string model_path_variable(std::string_view model) {
  std::string name = "ATOMESH_MODEL_PATH_";
  for (const unsigned char c : model) name += std::isalnum(c) != 0 ? static_cast<char>(std::toupper(c)) : '_';
  return name;
}

// The entry of a map that is indexed by `runner.slurm_submit_runner`.
std::optional<Value> for_runner(const Block& by_runner, const std::string& runner) {
  by_runner.all();  // The other runners' entries are for other machines, not mistakes.
  return by_runner.get(runner);
}

std::string read_model_path(const Block& settings, const std::string& model, const std::string& runner) {
  const auto general = settings.get("model_path");
  const auto particular = for_runner(settings.block("model_path_by_runner"), runner);
  const auto& environment = settings.reading().host().environment;
  if (const auto set = environment.find(model_path_variable(model));
      set != environment.end() && !trimmed(set->second).empty()) {
    return std::string(trimmed(set->second));
  }
  return particular ? particular->path() : general ? general->path() : "";
}

void add_variables(const Block& env, const Variables& placeholders, Variables& variables) {
  env.block("prefill").only_if(false, "the case has one server, which takes 'common' and 'decode'").all();
  for (const char* part : {"common", "decode"}) {
    for (const Value& value : env.block(part).all()) {
      if (value.key().empty() || value.key().find_first_of(std::string_view("=\0", 2)) != std::string::npos) {
        throw InputError(value.where(), "a variable's name is empty or holds '='", "write 'NAME: value'");
      }
      variables.erase(value.key());
      if (value.node().kind != yaml::Kind::null) variables[value.key()] = value.text(placeholders);
    }
  }
}

Variables read_environment(const Block& settings, const std::string& runner, const Variables& placeholders) {
  Variables variables;
  add_variables(settings.block("env"), placeholders, variables);
  const Block by_runner = settings.block("env_by_runner");
  if (for_runner(by_runner, runner)) add_variables(by_runner.block(runner), placeholders, variables);
  return variables;
}

// Learns the invocation's secrets on the way.
Invocation with_secrets_hidden(const Invocation& invocation, Secrets& secrets) {
  Invocation shown;
  for (const auto& [name, value] : invocation.env) {
    if (is_secret_name(name)) secrets.add(value);
    shown.env[name] = is_secret_name(name) ? std::string(hidden_mark) : secrets.take_from(value);
  }
  shown.argv = secrets.take_from_arguments(invocation.argv);
  return shown;
}

// The key that a server is started with is the one to call it with.
std::string own_api_key(const Invocation& invocation) {
  if (const auto keys = flag_value(invocation.argv, {"--api-key"}))
    return std::string(split(*keys, ',').front());
  for (const char* name : {"LLAMA_API_KEY", "VLLM_API_KEY"}) {
    if (const auto found = invocation.env.find(name); found != invocation.env.end()) return found->second;
  }
  return {};
}

bool takes_port(const Invocation& invocation) {
  const auto has_port = [](const std::string& text) {
    return text.find(port_placeholder) != std::string::npos;
  };
  return std::ranges::any_of(invocation.argv, has_port) ||
         std::ranges::any_of(invocation.env, has_port, &Variables::value_type::second);
}

Words read_argv(const Block& settings, const Block& decode, const Case& resolved,
                const Variables& placeholders) {
  const Host& host = settings.reading().host();
  const Block common_args = settings.block("server").block("common_args");
  Words extra_args = read_words(common_args.get("extra_args"), placeholders);
  append(extra_args, read_words(decode.get("extra_args"), placeholders));

  Words argv = read_command(settings.block("server"), placeholders);
  // A command that places the port itself is whole. Any other names the program that a backend's flags are
  // for.
  const Block engine_args =
      common_args.only_if(!takes_port({argv}), "the case has a command of its own; use 'extra_args'");
  const bool is_llama = resolved.deployment.engine == llama_engine && !takes_port({argv});
  const bool is_mock = resolved.deployment.engine == mock_engine && !takes_port({argv});
  const auto model_path = placeholders.find("MODEL_PATH");
  const Words llama = llama_arguments(engine_args.only_if(is_llama, "it is for backend llama.cpp"), resolved,
                                      model_path != placeholders.end() ? model_path->second : "", extra_args);
  const Words mock = mock_arguments(engine_args.only_if(is_mock, "it is for backend mock"), extra_args);

  if (argv.empty() && is_llama) argv = {host.llama_program};
  if (argv.empty() && is_mock) argv = {host.wattmark_program, "mock"};
  if (argv.empty()) return {};
  if (is_llama || is_mock) append(argv, is_llama ? llama : mock);
  append(argv, extra_args);
  return argv;
}

void check_role(Reading& reading, const Case& resolved, const Role& role) {
  const auto fault = [&](const std::string& problem, std::string remedy) {
    reading.defer(
        {resolved.where, fmt::format("case '{}' {}", printable(resolved.name), problem), std::move(remedy)});
  };
  const Words& argv = role.invocation.argv;
  const std::string& engine = resolved.deployment.engine;
  const auto port_flag = flag_value(argv, {"--port"});
  if (argv.empty()) {
    fault(engine.empty() ? "has no server"
                         : fmt::format("has backend '{}', which is not built in", printable(engine)),
          "set 'backend' to llama.cpp or mock, or give a 'server.command' or 'server.url'");
  } else if (engine == llama_engine && flag_value(argv, {"--model", "-m"}) == "") {
    fault("has no 'model_path'", "give its model the path of a GGUF file");
  } else if (!role.port && (!takes_port(role.invocation) || parse_integer(port_flag.value_or("")))) {
    fault("does not say which port its server listens on",
          "use ${PORT} for the port in its command, or set 'server.port'");
  }
}

Role read_role(const Block& settings, const Block& decode, const Case& resolved) {
  std::string runner;
  settings.block("runner").read("slurm_submit_runner", runner);
  Variables placeholders{{"PORT", std::string(port_placeholder)},
                         {"ROLE_IP", std::string(address_placeholder)}};
  if (auto path = read_model_path(settings, resolved.model, runner); !path.empty())
    placeholders["MODEL_PATH"] = std::move(path);

  Role role{.name = "server"};
  role.invocation = {read_argv(settings, decode, resolved, placeholders),
                     read_environment(settings, runner, placeholders)};
  settings.block("server").read("port", role.port, {1, 65535});
  settings.block("server").read("stop_timeout", role.stop_timeout_s, {0, 1e5});
  return role;
}

net::Url read_url(const Value& url) {
  const std::string text = url.text();
  try {
    return net::parse_url(text);
  } catch (const InputError& error) {
    throw InputError(url.where(), error.problem(), error.remedy());
  }
}

void read_access(const Block& server, bool remote, load::Target& target) {
  Secrets& secrets = server.reading().secrets();
  server.read("served_model_name", target.model);
  server.read("api_key", target.api_key);
  secrets.add(target.api_key);
  if (const auto file = server.only_if(remote, "it needs a 'url'").get("ca_file"))
    target.ca_file = file->path();
  for (const Value& header : server.block("headers").all()) {
    if (header.node().kind == yaml::Kind::null) continue;
    const std::string value = header.text();
    try {
      target.headers.push_back(net::parse_header(header.key() + ": " + value));
    } catch (const InputError& error) {
      throw InputError(header.where(), fmt::format("'{}' is not a valid header", printable(header.key())),
                       error.remedy());
    }
    if (is_secret_name(header.key())) secrets.add(split(value, ' ').back());
  }
}

}  // namespace

void read_server(const Block& settings, const Block& decode, Case& resolved) {
  Reading& reading = settings.reading();
  const Block server = settings.block("server");
  const auto url = server.get("url");
  const char* why_not = "the case uses the server at its 'url' and starts none";
  Role role = read_role(settings.only_if(!url, why_not), decode.only_if(!url, why_not), resolved);

  load::Target& target = resolved.plan.target;
  resolved.deployment.simulated = resolved.deployment.engine == mock_engine;
  if (url) {
    reading.secrets().take_from(url->text());
    target.url = url->text();
    resolved.deployment.settings["url"] = read_url(*url).text();
    target.model = resolved.model;  // Of a host with many models, the first would be the wrong one.
    const auto& environment = reading.host().environment;
    if (const auto key = environment.find("OPENAI_API_KEY"); key != environment.end())
      target.api_key = trimmed(key->second);
  } else {
    check_role(reading, resolved, role);
    with_secrets_hidden(role.invocation, reading.secrets());
    target.api_key = own_api_key(role.invocation);
    resolved.wait_server_timeout_s = default_wait_server_timeout_s;
    resolved.roles.push_back(std::move(role));
  }
  read_access(server, url.has_value(), target);
  settings.block("benchmark").read("wait_server_timeout", resolved.wait_server_timeout_s, {0.001, 1e7});
  settings.block("runner").read("log_root", resolved.log_root);
}

void describe_server(Case& resolved, Secrets& secrets, const Host& host) {
  for (Role& role : resolved.roles) {
    role.shown = with_secrets_hidden(role.invocation, secrets);
    // Where wattmark found a built-in server is no setting of it.
    const std::span<const std::string> argv = role.shown.argv;
    const bool is_own_mock = argv.size() > 1 && argv[0] == host.wattmark_program && argv[1] == "mock";
    const std::size_t skipped = is_own_mock ? 2 : argv[0] == host.llama_program ? 1 : 0;
    resolved.deployment.settings = settings_of(argv.subspan(skipped), role.shown.env);
  }
}

}  // namespace wattmark::matrix
