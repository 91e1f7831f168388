#include <yaml-cpp/yaml.h>

#include "ops/yaml/yaml.h"

namespace howdah {
namespace {

constexpr std::size_t max_nodes = 200'000;
constexpr int max_depth = 32;

/// Copies a document. Aliases are expanded, so a small one could be endless without the limits.
class TreeBuilder {
 public:
  // NOLINTNEXTLINE(misc-no-recursion): to max_depth.
  YamlNode build(const YAML::Node& source, int depth) {
    if (++nodes_ > max_nodes || depth > max_depth) {
      throw YAML::Exception(source.Mark(), fmt::format("more than {} values, or {} levels of them",
                                                       max_nodes, max_depth));
    }
    YamlNode node{.line = source.Mark().line + 1};
    if (source.IsScalar()) {
      node.kind = YamlNode::Kind::text;
      node.text = source.Scalar();
    } else if (source.IsSequence()) {
      node.kind = YamlNode::Kind::list;
      for (const auto& item : source) node.children.push_back(build(item, depth + 1));
    } else if (source.IsMap()) {
      node.kind = YamlNode::Kind::map;
      for (const auto& member : source) {
        // The option `null` needs no quotes.
        const bool is_null = member.first.IsNull();
        if (!member.first.IsScalar() && !is_null) {
          throw YAML::Exception(member.first.Mark(), "a key must be text");
        }
        YamlNode& child = node.children.emplace_back(build(member.second, depth + 1));
        child.key = is_null ? "null" : member.first.Scalar();
        child.line = member.first.Mark().line + 1;
      }
    }
    return node;
  }

 private:
  std::size_t nodes_ = 0;
};

class YamlCppParser final : public YamlParser {
 public:
  Result<YamlNode> parse(std::string_view text, std::string_view file) override {
    return attempt([&] {
      try {
        const std::vector<YAML::Node> documents = YAML::LoadAll(std::string(text));
        if (documents.size() > 1) {
          throw YAML::Exception(documents[1].Mark(), "a second document; remove the ---");
        }
        return documents.empty() ? YamlNode() : TreeBuilder().build(documents.front(), 0);
      } catch (const YAML::Exception& error) {
        fail(ErrorCode::configuration, "{}:{}: cannot be read as YAML: {}", file,
             error.mark.line + 1, error.msg);
      }
    });
  }
};

}  // namespace
}  // namespace howdah

HOWDAH_MODULE(howdah::YamlParser, howdah::YamlCppParser)
