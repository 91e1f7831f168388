#include "ops/table/rejects.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <tuple>
#include <utility>

#include "base/file_lock.h"
#include "base/json.h"

namespace howdah::table {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t worth_writing = std::size_t{64} << 10;

/// A name such as /dev/stderr may lead to a pipe, which has no real path.
fs::path resolved(const fs::path& path) {
  return attempt([&] { return real_path(path.string()); }).value_or(path.string());
}

/// Under any of their names, and also if they do not exist yet.
bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code error;
  return fs::equivalent(one, other, error) || resolved(one) == resolved(other);
}

bool is_local(const Location& directory) { return directory.url().starts_with("file:"); }

std::vector<std::string> with_files(std::vector<std::string> paths, const RowOptions& options,
                                    const Location& directory,
                                    const std::vector<rows::StoredFile>& files) {
  if (options.rejects.empty() || !is_local(directory)) return paths;
  for (const rows::StoredFile& file : files) paths.push_back(file.path);
  return paths;
}

/// There it would be read as rows, or be replaced with the data.
void check_outside(const std::string& rejects, const Location& directory) {
  if (!is_local(directory)) return;
  for (fs::path path = resolved(rejects); path.has_relative_path(); path = path.parent_path()) {
    if (!is_same_file(path, directory.path)) continue;
    fail(ErrorCode::usage, "--rejects {} is among the data in {}; name a file elsewhere", rejects,
         directory.url());
  }
}

}  // namespace

Rejects::Rejects(const RowOptions& options, const Location& directory,
                 const std::vector<std::string>& in_use) {
  if (options.rejects.empty()) return;
  check_outside(options.rejects, directory);
  for (const std::string& path : in_use) {
    if (path.empty() || !is_same_file(options.rejects, path)) continue;
    fail(ErrorCode::usage, "--rejects {} is a file being read or written; name another",
         options.rejects);
  }
  file_.emplace(options.rejects, SideFile::Access::owner_only, STDIN_FILENO);
}

Rejects::Rejects(const RowOptions& options, const Location& directory,
                 const std::vector<rows::StoredFile>& files, std::vector<std::string> in_use)
    : Rejects(options, directory, with_files(std::move(in_use), options, directory, files)) {}

Rejects::~Rejects() {
  if (!pending_.empty()) std::ignore = attempt([this] { flush(); });
}

rows::RejectSink Rejects::sink() {
  if (!file_) return {};
  return [this](const rows::Reject& row) {
    JsonWriter json(pending_);
    json.begin_object().field("file", row.file).field("position", row.position);
    json.field("cause", row.cause).key("text");
    if (row.text) {
      append_text(*row.text);
    } else {
      json.null();
    }
    json.end_object().end_line();
    ++count_;
    if (pending_.size() >= worth_writing) flush();
  };
}

/// In pieces, since a long row can grow sixfold.
void Rejects::append_text(std::string_view text) {
  pending_ += '"';
  for (std::string quoted; !text.empty(); quoted.clear()) {
    std::size_t size = std::min(text.size(), worth_writing);
    // A character has up to three bytes after its first.
    const std::size_t most = std::min(text.size(), size + 3);
    while (size < most && (static_cast<unsigned char>(text[size]) & 0xc0U) == 0x80) ++size;
    append_json_string(quoted, text.substr(0, size));
    pending_.append(quoted, 1, quoted.size() - 2);
    text.remove_prefix(size);
    if (!text.empty()) flush();
  }
  pending_ += '"';
}

std::uint64_t Rejects::finish() {
  flush();
  return count_;
}

void Rejects::flush() {
  if (file_) file_->write(std::exchange(pending_, {}));
}

}  // namespace howdah::table
