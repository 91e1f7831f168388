#include "ops/connection/file.h"

#include <algorithm>
#include <map>

#include "base/file_lock.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "store/local/local_store.h"
#include "store/staged_writer.h"

namespace howdah {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view format_version = "1";
constexpr std::size_t max_file_size = std::size_t{4} << 20U;

/// A later release may have keys that this one lacks, so the version is looked at first.
void check_version(std::string_view file, const YamlNode& root) {
  const auto version = std::ranges::find(root.children, "version", &YamlNode::key);
  if (version != root.children.end() && version->text != format_version) {
    throw error_at(file, *version,
                   fmt::format("the version is \"{}\", and this howdah reads version {}; use the "
                               "release that wrote the file",
                               version->text, format_version));
  }
}

std::vector<YamlNode> entries_in(std::string_view text, std::string_view file) {
  if (text.empty()) return {};
  YamlNode root = parse_yaml(text, file);
  check_version(file, root);
  require_map(file, root);
  std::vector<YamlNode> entries;
  for (YamlNode& member : root.children) {
    if (member.key == "connections") {
      require_map(file, member);
      entries = std::move(member.children);
    } else if (member.key != "version") {
      throw error_at(
          file, member,
          fmt::format("unknown key \"{}\"; the top level has version and connections", member.key));
    }
  }
  return entries;
}

std::string whole_text(const std::vector<YamlNode>& entries) {
  std::string text = fmt::format("version: {}\nconnections:\n", format_version);
  for (const YamlNode& entry : entries) text += format_yaml_member(entry, 2);
  return text;
}

std::size_t indent_of(std::string_view line) { return line.find_first_not_of(' '); }

/// The index after the last line that belongs to the member at index `first`.
std::size_t end_of_member(const std::vector<std::string_view>& lines, std::size_t first) {
  std::size_t end = first + 1;
  for (std::size_t i = end; i < lines.size(); ++i) {
    if (trim(lines[i]).empty() || trim(lines[i]).starts_with('#')) continue;
    if (indent_of(lines[i]) <= indent_of(lines[first])) break;
    end = i + 1;
  }
  return end;
}

}  // namespace

Error error_at(std::string_view file, const YamlNode& node, std::string_view message) {
  return make_error(ErrorCode::configuration, "{}:{}: {}", file, node.line, message);
}

void require_map(std::string_view file, const YamlNode& node) {
  if (node.kind != YamlNode::Kind::map && node.kind != YamlNode::Kind::null) {
    throw error_at(file, node,
                   fmt::format("{} must hold lines of the form \"key: value\"",
                               node.key.empty() ? "the file" : node.key));
  }
  std::map<std::string, int> lines;
  for (const YamlNode& member : node.children) {
    if (const auto [first, is_new] = lines.emplace(to_lower(member.key), member.line); !is_new) {
      throw error_at(file, member,
                     fmt::format("{} is on line {} already", member.key, first->second));
    }
  }
}

ConnectionFile::ConnectionFile(std::string path) : path_(std::move(path)) {
  auto text = attempt([&] { return read_whole_file(path_, max_file_size); });
  if (failed_with(text, ErrorCode::not_found)) return;
  if (!text) throw Error(ErrorCode::configuration, text.error().message());
  log_line("read {}", path_);
  text_ = *std::move(text);
  entries_ = entries_in(text_, path_);
}

Descriptor ConnectionFile::lock(const std::string& path) {
  make_local_store()->make_directories(std::string(parent_path(real_path(path))), 0700).get();
  return lock_file(path, 30s);
}

const YamlNode* ConnectionFile::find(std::string_view name) const {
  const auto found = std::ranges::find(entries_, to_lower(name),
                                       [](const YamlNode& entry) { return to_lower(entry.key); });
  return found == entries_.end() ? nullptr : &*found;
}

void ConnectionFile::save(std::string_view name, const std::optional<YamlNode>& replacement) const {
  const YamlNode* const dropped = find(name);
  std::vector<YamlNode> wanted;
  for (const YamlNode& entry : entries_) {
    if (&entry != dropped) wanted.push_back(entry);
  }
  if (replacement) wanted.push_back(*replacement);

  const auto reads_back = [&](const std::string& text) {
    const auto read = attempt([&] { return entries_in(text, path_); });
    return read && std::ranges::equal(*read, wanted, same_content);
  };
  std::string text = edited(dropped, replacement);
  if (!reads_back(text)) text = whole_text(wanted);
  if (!std::ranges::equal(entries_in(text, path_), wanted, same_content)) {
    fail(ErrorCode::usage, "{}: a value holds characters that YAML cannot", path_);
  }
  const auto store = make_local_store();
  const auto writer =
      create_staged(*store, real_path(path_), {.replace = true, .create = {.permissions = 0600}});
  writer->write(text);
  writer->commit();
}

std::string ConnectionFile::edited(const YamlNode* dropped,
                                   const std::optional<YamlNode>& added) const {
  std::vector<std::string_view> lines = split(text_, '\n');
  if (text_.ends_with('\n')) lines.pop_back();
  const auto index_of = [&](const YamlNode& entry) {
    return std::min(static_cast<std::size_t>(entry.line), lines.size()) - 1;
  };
  const std::size_t first = dropped != nullptr ? index_of(*dropped) : 0;
  const std::size_t end = dropped != nullptr ? end_of_member(lines, first) : 0;
  std::string text;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i < first || i >= end) text.append(lines[i]).append("\n");
  }
  if (added) {
    const std::size_t indent = entries_.empty() ? 2 : indent_of(lines[index_of(entries_.front())]);
    text += format_yaml_member(*added, std::min<std::size_t>(indent, 16));
  }
  return text;
}

}  // namespace howdah
