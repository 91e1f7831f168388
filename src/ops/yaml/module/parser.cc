#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "ops/yaml/yaml.h"

namespace howdah {
namespace {

using Kind = YamlNode::Kind;

constexpr std::size_t max_nodes = 200'000;
constexpr std::size_t max_mebibytes = 16;
constexpr std::size_t max_depth = 32;

[[noreturn]] void refuse_size(const YAML::Mark& mark) {
  throw YAML::Exception(
      mark, fmt::format("more than {} values, {} levels or {} MiB, with aliases written out",
                        max_nodes, max_depth, max_mebibytes));
}

/// yaml-cpp holds all that is inside brackets, at some hundred bytes a value, before it gives any.
void check_brackets(std::string_view text) {
  const auto starts_value = [](char c) { return c == ',' || c == '[' || c == '{'; };
  if (std::cmp_greater(std::ranges::count_if(text, starts_value), 2 * max_nodes)) refuse_size({});
}

/// YAML takes the unquoted `!old logs`, which is meant as an exclusion, for a tag and `logs`.
void check_tag(const YAML::Mark& mark, std::string_view tag) {
  if (tag.size() <= 1 || tag.starts_with("tag:yaml.org,2002:")) return;
  throw YAML::Exception(mark, "a value that starts with ! needs quotes");
}

/// YAML ends a line at a CR alone too, and yaml-cpp does not. In UTF-16 that byte is no CR.
std::string with_line_feeds(std::string text) {
  if (!text.contains('\n') && !text.contains('\0')) std::ranges::replace(text, '\r', '\n');
  return text;
}

/// Builds the tree as the document is read, so that the limits hold before the memory is taken.
/// Aliases are expanded, and a small document could be endless without them.
class TreeBuilder final : public YAML::EventHandler {
 public:
  YamlNode take() { return std::move(root_).value_or(YamlNode()); }

 private:
  /// A list or map whose end is still to come.
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    /// In a map, until its value has come.
    std::optional<YamlNode> key;
  };

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(begin(mark, {}), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    check_tag(mark, tag);
    add(begin(mark, {.kind = Kind::text, .text = text}), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // One that is missing has not ended yet, so it would hold itself.
    if (!anchored_.contains(anchor)) refuse_size(mark);
    add(begin(mark, anchored_.at(anchor)), YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    check_tag(mark, tag);
    open_.push_back({.node = begin(mark, {.kind = Kind::list}), .anchor = anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    check_tag(mark, tag);
    open_.push_back({.node = begin(mark, {.kind = Kind::map}), .anchor = anchor});
  }
  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override { end(); }

  YamlNode begin(const YAML::Mark& mark, YamlNode node) {
    if (root_) throw YAML::Exception(mark, "a second document; remove the ---");
    const bool is_key = !open_.empty() && open_.back().node.kind == Kind::map && !open_.back().key;
    if (is_key && node.kind != Kind::text && node.kind != Kind::null) {
      throw YAML::Exception(mark, "a key must be text");
    }
    mark_ = mark;
    node.line = mark.line + 1;
    count(node, open_.size());
    return node;
  }

  void end() {
    Open ended = std::move(open_.back());
    open_.pop_back();
    add(std::move(ended.node), ended.anchor);
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) count(anchored_[anchor] = node, 0);
    if (open_.empty()) {
      root_ = std::move(node);
    } else if (Open& parent = open_.back(); parent.node.kind == Kind::list) {
      parent.node.children.push_back(std::move(node));
    } else if (std::optional<YamlNode> key = std::exchange(parent.key, std::nullopt)) {
      // The option `null` needs no quotes.
      node.key = key->kind == Kind::null ? "null" : std::move(key->text);
      node.line = key->line;
      parent.node.children.push_back(std::move(node));
    } else {
      parent.key = std::move(node);
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): to max_depth.
  void count(const YamlNode& node, std::size_t depth) {
    bytes_ += node.key.size() + node.text.size();
    if (++nodes_ > max_nodes || bytes_ > max_mebibytes << 20 || depth > max_depth) {
      refuse_size(mark_);
    }
    for (const YamlNode& child : node.children) count(child, depth + 1);
  }

  std::optional<YamlNode> root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchored_;
  /// Of the latest node.
  YAML::Mark mark_;
  std::size_t nodes_ = 0;
  std::size_t bytes_ = 0;
};

class YamlCppParser final : public YamlParser {
 public:
  Result<YamlNode> parse(std::string_view text, std::string_view file) override {
    return attempt([&] {
      try {
        check_brackets(text);
        std::istringstream stream{with_line_feeds(std::string(text))};
        YAML::Parser parser(stream);
        TreeBuilder tree;
        while (parser.HandleNextDocument(tree)) continue;
        return tree.take();
      } catch (const YAML::Exception& error) {
        fail(ErrorCode::configuration, "{}:{}: cannot be read as YAML: {}{}", file,
             error.mark.line + 1, error.msg,
             text.contains("\n\t") ? "; indent with spaces, not tabs" : "");
      }
    });
  }
};

}  // namespace
}  // namespace howdah

HOWDAH_MODULE(howdah::YamlParser, howdah::YamlCppParser)
