#include "ops/table/rejects.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <tuple>
#include <utility>

#include "base/file_lock.h"
#include "base/json.h"
#include "ops/connection/database.h"
#include "store/local/local_store.h"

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

/// There it would be read as rows, or be replaced with the data.
void check_outside(const std::string& rejects, const Location& directory) {
  if (!is_local(*directory.store)) return;
  for (fs::path path = resolved(rejects); path.has_relative_path(); path = path.parent_path()) {
    if (!is_same_file(path, directory.path)) continue;
    fail(ErrorCode::usage, "--rejects {} is among the data in {}; name a file elsewhere", rejects,
         directory.url());
  }
}

}  // namespace

Rejects::Rejects(const LoadOptions& options, const Location& directory) {
  if (options.rejects.empty()) return;
  open(options.rejects, directory, options.from.database, options.inputs);
  // Later runs will not meet these rows again, so the file is their only record.
  if (!options.from.incremental.empty()) file_->keep_old_content();
}

Rejects::Rejects(const ExtractOptions& options, const Location& directory,
                 const std::vector<rows::StoredFile>& files) {
  if (options.rejects.empty()) return;
  std::vector<std::string> in_use{options.output, options.state};
  if (is_local(*directory.store)) {
    for (const rows::StoredFile& file : files) in_use.push_back(file.path);
  }
  open(options.rejects, directory, options.to.database, std::move(in_use));
  if (!options.state.empty()) file_->keep_old_content();
}

void Rejects::open(const std::string& path, const Location& directory, const std::string& database,
                   std::vector<std::string> in_use) {
  check_outside(path, directory);
  if (!database.empty()) {
    const rows::database::Address address = find_database(database).address;
    if (address.kind == rows::database::Kind::sqlite) in_use.push_back(address.target);
  }
  for (const std::string& other : in_use) {
    if (other.empty() || !is_same_file(path, other)) continue;
    fail(ErrorCode::usage, "--rejects {} is a file being read or written; name another", path);
  }
  file_.emplace(path, SideFile::Access::owner_only, STDIN_FILENO);
}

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
  // The commit that follows may leave this file as the only record of those rows.
  if (file_) file_->sync();
  return count_;
}

void Rejects::flush() {
  if (file_) file_->write(std::exchange(pending_, {}));
}

}  // namespace howdah::table
