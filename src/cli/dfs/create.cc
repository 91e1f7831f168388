// -mkdir, -touch and -touchz.

#include <unistd.h>

#include <ctime>

#include "base/path.h"
#include "base/time.h"
#include "cli/dfs/file_copy.h"
#include "cli/dfs/shell.h"
#include "cli/dfs/verbs.h"
#include "store/attributes.h"
#include "store/hdfs_features.h"

namespace howdah::cli::dfs {
namespace {

void mkdir(Shell& shell) {
  const bool with_parents = shell.arguments.take_flags({.flags = "p"}).contains("p");
  const auto present = [&](const Item& item) {
    if (!item.is_directory()) refuse(item.shown, is_no_directory);
    if (!with_parents) refuse(item.shown, file_exists);
  };
  shell.each(present, [&](const Item& item) {
    shell.in_parallel([&item, with_parents] {
      const Item parent{
          .at = {.store = item.at.store, .path = std::string(parent_path(item.at.path))}};
      if (!with_parents && !exists(parent.at)) refuse(parent.qualified(), no_such_file);
      item.store().make_directories(item.at.path, 0777).get();
    });
  });
}

/// One that has appeared meanwhile is left as it is.
void create_empty(const Item& item) {
  const Result<void> made = attempt([&] { item.store().create(item.at.path, {})->commit(); });
  if (!failed_with(made, ErrorCode::already_exists)) unwrap(made);
}

void replace_with_empty(const Item& item) {
  item.require_file();
  // The entry of a file that is being written lacks its last block.
  if (item.entry.size != 0 || item.store().open(item.at.path)->size() != 0) {
    refuse(item.shown, "Not a zero-length file");
  }
  if (const auto features = find_facet<HdfsFeatures>(item.at)) {
    (*features)->check_access(features->path, W_OK).get();
  }
  write_file(item, true, [](const ByteSink&) {});
}

void touchz(Shell& shell) {
  shell.arguments.take_flags({});
  const auto make = [&](const Item& item) {
    shell.in_parallel([&item] {
      if (item.exists) return replace_with_empty(item);
      item.require_parent();
      create_empty(item);
    });
  };
  shell.each(make, make);
}

Timestamp parse_stamp(const std::string& text) {
  std::tm parts{.tm_isdst = -1};
  if (::strptime(text.c_str(), "%Y%m%d:%H%M%S", &parts) == nullptr) {
    misuse(
        fmt::format("Unable to parse the specified timestamp {}. The expected format is "
                    "yyyyMMdd:HHmmss",
                    text));
  }
  return Timestamp(std::chrono::seconds(std::mktime(&parts)));
}

void touch(Shell& shell) {
  const std::optional<std::string> stamp = shell.arguments.take_value_anywhere("-t");
  const Flags flags = shell.arguments.take_flags({.flags = "t a m c"});
  const std::optional time = stamp ? parse_stamp(*stamp) : current_time();
  const bool only_one = flags.contains("a") != flags.contains("m");
  const auto update = [&](const Item& item) {
    if (!item.exists) {
      item.require_parent();
      if (flags.contains("c")) return;
      create_empty(item);
      if (!stamp) return;
    }
    const auto attributes = find_facet<Attributes>(item.at);
    if (!attributes) return;
    (*attributes)
        ->set_times(attributes->path, only_one && flags.contains("a") ? std::nullopt : time,
                    only_one && flags.contains("m") ? std::nullopt : time)
        .get();
  };
  const auto start = [&](const Item& item) { shell.in_parallel([&] { update(item); }); };
  shell.each(start, start);
}

}  // namespace

Verbs create_verbs() {
  return {{.name = "mkdir",
           .synopsis = "[-p] <path> ...",
           .help = "Makes directories. With -p also their parents, and one that exists is fine.",
           .run = mkdir,
           .changes = true},
          {.name = "touchz",
           .synopsis = "<path> ...",
           .help = "Makes empty files. A file that has bytes is an error.",
           .run = touchz,
           .changes = true},
          {.name = "touch",
           .synopsis = "[-a] [-m] [-t TIMESTAMP (yyyyMMdd:HHmmss) ] [-c] <path> ...",
           .help = R"(
Sets the times of the last change and access to now, and makes missing files.

-a  only that of the last access
-m  only that of the last change
-t  to this local time
-c  makes no file)",
           .run = touch,
           .changes = true}};
}

}  // namespace howdah::cli::dfs
