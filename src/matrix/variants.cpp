#include "matrix/variants.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "matrix/matrix.hpp"

namespace wattmark::matrix {
namespace {

constexpr std::size_t max_axes = 64;
constexpr std::size_t max_exclusions = 1000;

struct Axis {
  std::string path, name;
  std::size_t line = 0;
  std::vector<Value> items;
  std::map<std::string, std::size_t> place_of;  // By an item's JSON.
};

// The place of an item on each of some axes.
using Exclusion = std::map<std::size_t, std::size_t>;

std::string last_key(const std::string& path) {
  return path.substr(path.rfind('.') + 1);
}

Axis read_sweep_axis(const Value& list) {
  if (list.node().kind != yaml::Kind::list || list.node().items.empty())
    throw list.refusal("give the values to try, as in 'decode.tp: [4, 8]'");
  if (list.key() == "name" || split(list.key(), '.').front() == "sweep")
    throw list.refusal("sweep another key");
  Axis axis{list.key(), last_key(list.key()), list.line(), list.items()};
  for (const Value& item : axis.items) {
    if (!axis.place_of.emplace(compact_json(item.as_written()), axis.place_of.size()).second)
      throw InputError(item.where(), fmt::format("'{}' lists a value twice", printable(list.key())),
                       "keep one");
  }
  return axis;
}

std::vector<Axis> read_sweep_axes(const Block& sweep, const Location& where) {
  std::vector<Axis> axes;
  std::size_t product = 1;
  for (const Value& list : sweep.all()) {
    if (list.key() == "exclude" || list.node().kind == yaml::Kind::null) continue;
    product *= axes.emplace_back(read_sweep_axis(list)).items.size();
    if (product > max_cases || axes.size() > max_axes) {
      throw InputError(where,
                       fmt::format("the sweep passes the limit of {} cases or {} keys", max_cases, max_axes),
                       "shorten its lists");
    }
  }
  for (Axis& axis : axes) {
    const auto is_namesake = [&](const Axis& other) { return last_key(other.path) == last_key(axis.path); };
    if (std::ranges::count_if(axes, is_namesake) > 1) axis.name = axis.path;
  }
  return axes;
}

Exclusion read_exclusion(Reading& reading, const Value& rule, const std::vector<Axis>& axes) {
  Exclusion exclusion;
  for (const Value& value : Block(reading, rule).all()) {
    const auto axis = std::ranges::find(axes, value.key(), &Axis::path);
    if (axis == axes.end()) {
      throw InputError(value.where(), fmt::format("'{}' is not swept", printable(value.key())),
                       "exclude by the keys of the sweep, spelt the same");
    }
    const auto item = axis->place_of.find(compact_json(value.as_written()));
    if (item == axis->place_of.end()) throw value.refusal("give one of the values that are swept");
    exclusion[axis - axes.begin()] = item->second;
  }
  if (exclusion.empty()) throw rule.refusal("give the keys and values to leave out");
  return exclusion;
}

std::vector<Exclusion> read_exclusions(const Block& sweep, const std::vector<Axis>& axes) {
  std::vector<Exclusion> exclusions;
  const auto given = sweep.get("exclude");
  if (!given) return exclusions;
  for (const Value& rule : given->items()) exclusions.push_back(read_exclusion(sweep.reading(), rule, axes));
  if (exclusions.size() > max_exclusions)
    throw given->refusal(fmt::format("give at most {}", max_exclusions));
  return exclusions;
}

// A name is printed and stored, so a value that is long or may hold a secret is only numbered.
std::string value_label(const Axis& axis, std::size_t place) {
  const yaml::Node& node = axis.items[place].node();
  if (node.kind == yaml::Kind::list || node.kind == yaml::Kind::map || node.text.size() > 40 ||
      is_secret_name(axis.path) || Secrets().take_from(node.text) != node.text) {
    return fmt::format("#{}", place + 1);
  }
  return node.kind == yaml::Kind::null || node.text.empty() ? "unset" : node.text;
}

bool advance(std::vector<std::size_t>& places, const std::vector<Axis>& axes) {
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    if (++places[axis] < axes[axis].items.size()) return true;
    places[axis] = 0;
  }
  return false;
}

}  // namespace

std::vector<Variant> Variants::of(const Block& sweep, const Location& where) {
  const std::vector<Axis> axes = read_sweep_axes(sweep, where);
  const std::vector<Exclusion> exclusions = read_exclusions(sweep, axes);
  std::vector<std::size_t> places(axes.size());
  const auto excludes = [&](const Exclusion& exclusion) {
    return std::ranges::all_of(exclusion,
                               [&](const auto& part) { return places[part.first] == part.second; });
  };
  std::vector<Variant> variants;
  do {
    if (std::ranges::any_of(exclusions, excludes)) continue;
    Variant variant{"", Block(sweep.reading())};
    for (std::size_t i = 0; i < axes.size(); ++i) {
      variant.label +=
          fmt::format("{}{}={}", i == 0 ? "" : ",", axes[i].name, value_label(axes[i], places[i]));
      variant.layer = variant.layer.under(layer_for(axes[i].path, axes[i].items[places[i]], axes[i].line));
    }
    variants.push_back(std::move(variant));
  } while (advance(places, axes));
  if (variants.empty()) throw InputError(where, "the sweep excludes every one of its cases", "exclude less");
  return variants;
}

const Block& Variants::layer_for(const std::string& path, const Value& item, std::size_t line) {
  const std::pair key(path, &item.node());
  const auto known = layers_.find(key);
  return (known != layers_.end() ? known
                                 : layers_.emplace(key, overlays_.setting(path, item.node(), line)).first)
      ->second;
}

}  // namespace wattmark::matrix
