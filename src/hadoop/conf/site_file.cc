#include "hadoop/conf/site_file.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <pugixml.hpp>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "net/url.h"

namespace howdah::hadoop {
namespace {

namespace fs = std::filesystem;

/// Of a file with all that it includes.
constexpr std::size_t max_bytes = std::size_t{64} << 20;
/// Of elements and included files together.
constexpr int max_depth = 64;
constexpr int max_files = 1000;

std::string read_text(const std::string& path) {
  auto text = attempt([&] { return read_whole_file(path, max_bytes); });
  if (text || failed_with(text, ErrorCode::cancelled)) return unwrap(std::move(text));
  throw Error(ErrorCode::configuration, text.error().message());
}

/// The element's name without its namespace prefix, which Hadoop ignores.
std::string_view local_name(pugi::xml_node element) {
  const std::string_view name = element.name();
  return name.substr(name.find(':') + 1);
}

/// All of the element's text, around comments and CDATA sections too.
std::string text_of(pugi::xml_node element) {
  std::string text;
  for (const pugi::xml_node child : element.children()) text += child.value();
  return text;
}

Property read_property(pugi::xml_node element, const std::string& file) {
  Property property{.file = file};
  const auto take = [&](std::string_view part, std::string_view text) {
    if (part == "name" && !text.empty()) property.name = trim(text);
    if (part == "final") property.is_final = text == "true";
    if (part == "value" && !text.empty()) property.value = text;
  };
  for (const pugi::xml_attribute part : element.attributes()) take(part.name(), part.value());
  if (!element.attribute("value").empty()) property.value = element.attribute("value").value();
  for (const pugi::xml_node part : element.children()) take(local_name(part), text_of(part));
  return property;
}

/// The path in an include's `href`, which is a path or a "file:" URL.
fs::path included_path(std::string_view href, const std::string& file) {
  for (const std::string_view start : {"file://localhost", "file:"}) {
    if (href.starts_with(start)) return net::percent_decode(href.substr(start.size()));
  }
  if (const std::size_t colon = href.find("://"); colon != std::string_view::npos) {
    fail(ErrorCode::configuration,
         "{}: includes a URL with the scheme {}, and only local files can be included", file,
         href.substr(0, colon));
  }
  return href;
}

// NOLINTBEGIN(misc-no-recursion): bounded by max_depth.
class SiteReader {
 public:
  explicit SiteReader(const std::string& path) : top_directory_(fs::path(path).parent_path()) {
    read_file(path, 0);
  }

  std::vector<Property> take() { return std::move(properties_); }

 private:
  void read_file(const std::string& file, int depth) {
    if (++files_ > max_files) {
      fail(ErrorCode::configuration, "{}: over {} files are included", file, max_files);
    }
    const std::string text = read_text(file);
    bytes_ += text.size();
    if (bytes_ > max_bytes) {
      fail(ErrorCode::configuration, "{}: the included files have over {} in all", file,
           human_size(max_bytes));
    }
    log_line("read {}", file);
    pugi::xml_document document;
    const pugi::xml_parse_result parsed =
        document.load_buffer(text.data(), text.size(),
                             pugi::parse_default | pugi::parse_ws_pcdata | pugi::parse_doctype);
    if (!parsed) {
      const auto before = std::string_view(text).substr(0, static_cast<std::size_t>(parsed.offset));
      fail(ErrorCode::configuration, "{}, line {}: not well-formed XML: {}", file,
           std::ranges::count(before, '\n') + 1, parsed.description());
    }
    read_children(document, file, depth);
  }

  void read_children(pugi::xml_node parent, const std::string& file, int depth) {
    if (depth > max_depth) {
      fail(ErrorCode::configuration, "{}: nested over {} deep; does the file include itself?", file,
           max_depth);
    }
    for (const pugi::xml_node node : parent.children()) {
      if (node.type() == pugi::node_doctype &&
          std::string_view(node.value()).contains("<!ENTITY")) {
        fail(ErrorCode::configuration,
             "{}: XML entities are not supported; use ${{variables}} or xi:include", file);
      }
      if (node.type() != pugi::node_element) continue;
      if (local_name(node) == "property") {
        Property property = read_property(node, file);
        if (!property.name.empty()) properties_.push_back(std::move(property));
      } else if (local_name(node) == "include") {
        include(node, file, depth + 1);
      } else {
        read_children(node, file, depth + 1);
      }
    }
  }

  void include(pugi::xml_node element, const std::string& file, int depth) {
    if (element.attribute("href").empty()) return;
    const fs::path path = included_path(element.attribute("href").value(), file);
    // Hadoop looks beside the first file, however deep the include is.
    for (const fs::path& place : {top_directory_ / path, fs::path(file).parent_path() / path}) {
      // One that is there and cannot be read is an error, not a case for the fallback.
      if (::access(place.c_str(), F_OK) == 0 || errno == EACCES) {
        read_file(place.string(), depth);
        return;
      }
    }
    const pugi::xml_node fallback =
        element.find_child([](pugi::xml_node child) { return local_name(child) == "fallback"; });
    if (fallback.empty()) {
      fail(ErrorCode::configuration, "{}: includes {}, which does not exist, with no xi:fallback",
           file, path.string());
    }
    read_children(fallback, file, depth);
  }

  fs::path top_directory_;
  int files_ = 0;
  std::size_t bytes_ = 0;
  std::vector<Property> properties_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::vector<Property> read_site_file(const std::string& path) { return SiteReader(path).take(); }

}  // namespace howdah::hadoop
