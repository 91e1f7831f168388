// What the fsspec file system does: one store, and paths inside it.
#include <nanobind/stl/optional.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "base/json.h"
#include "base/path.h"
#include "bindings.h"
#include "calls.h"
#include "connection/connections.h"
#include "files.h"
#include "hadoop/rpc/awaited.h"
#include "howdah/delete.h"
#include "ops/copy/copier.h"
#include "ops/walk/walker.h"
#include "options.h"
#include "ranges.h"
#include "short_calls.h"

namespace howdah::python {
namespace {

/// With fsspec's keys. `entry.path` is the path inside the store.
nb::dict details_of(const Entry& entry) {
  static const Key name("name");
  static const Key size("size");
  static const Key type("type");
  static const Key mtime("mtime");
  static const Key owner("owner");
  static const Key group("group");
  static const Key mode("mode");
  nb::dict made;
  name.set(made, to_python(entry.path));
  size.set(made, nb::int_(entry.size));
  type.set(made, to_python(type_name(entry.type)));
  if (entry.modified) {
    const std::chrono::duration<double> since_epoch = entry.modified->time_since_epoch();
    mtime.set(made, nb::float_(since_epoch.count()));
  }
  owner.set(made, text_or_none(entry.owner));
  group.set(made, text_or_none(entry.group));
  mode.set(made, number_or_none(entry.permissions));
  return made;
}

/// Calls `take` for each step but those that leave a directory. An unreadable one is an error, so
/// that nobody takes part of a data set for all of it.
void walk(Location root, std::optional<std::size_t> depth, bool with_root,
          const std::function<void(WalkStep&)>& take) {
  WalkOptions options{.with_root = with_root, .enters_most = !depth};
  if (depth) options.enter = [most = *depth](const WalkStep& step) { return step.depth < most; };
  Walker walker(std::move(root), std::move(options));
  while (WalkStep* step = walker.next()) {
    if (step->error) throw Error(*step->error);
    if (!step->leaving) take(*step);
  }
}

/// Those of the normal `paths` that lie in no other.
std::vector<std::string> outermost(const std::set<std::string, std::less<>>& paths) {
  std::vector<std::string> kept;
  for (const std::string& path : paths) {
    std::string_view above = path;
    do {
      above = parent_path(above);
    } while (above != "/" && !paths.contains(above));
    if (path == "/" || !paths.contains(above)) kept.push_back(path);
  }
  return kept;
}

class FileSystem {
 public:
  /// `root` goes before each path: "hdfs://HOST", "NAME:", or nothing for the default file system.
  FileSystem(const Session& session, nb::handle root)
      : client_(session.client), root_(text_of(root)) {}

  /// The same for all the ways to name this file system.
  [[nodiscard]] nb::object url() const {
    return to_python(blocking([&] { return locate("/", Intent::read).url(); }));
  }

  [[nodiscard]] nb::dict info(nb::handle path) const {
    return details_of(look_at(path, [](const Location& at) {
      const hadoop::AwaitedCalls awaited;
      Entry entry = at.store->stat(at.store->follow_link(at.path)).get();
      entry.path = at.path;
      return entry;
    }));
  }

  /// In the order of their paths.
  [[nodiscard]] nb::list find(nb::handle path, std::optional<std::size_t> depth, bool directories,
                              bool with_root, bool details) const {
    std::vector<std::string> names;
    std::vector<Entry> entries;
    with(path, Intent::read, [&](const Location& root) {
      walk(root, depth, with_root, [&](WalkStep& step) {
        if (step.is_directory() && !directories) return;
        if (!details) return names.push_back(step.path);
        entries.emplace_back(std::move(step.entry)).path = step.path;
      });
      if (!std::ranges::is_sorted(names)) std::ranges::sort(names);
      if (!std::ranges::is_sorted(entries, {}, &Entry::path)) {
        std::ranges::sort(entries, {}, &Entry::path);
      }
    });
    nb::list found = to_python(names);
    for (const Entry& entry : entries) found.append(details_of(entry));
    return found;
  }

  void make_directories(nb::handle path) const {
    with(path, Intent::change,
         [](const Location& at) { at.store->make_directories(at.path, 0777).get(); });
  }

  void remove_empty_directory(nb::handle path) const {
    with(path, Intent::change, [](const Location& at) {
      if (at.store->stat(at.path).get().type != EntryType::directory) {
        fail(ErrorCode::not_a_directory, "{}: not a directory", at.url());
      }
      at.store->remove(at.path, false).get();
    });
  }

  void remove(nb::handle paths, bool recursive, bool permanent) const {
    blocking([&, given = texts_of(paths)] {
      if (given.empty()) return;
      std::set<std::string, std::less<>> all;
      for (const std::string& path : given) all.insert(inside(path));
      DeleteOptions options{.recursive = recursive, .permanent = permanent};
      options.paths = recursive ? outermost(all) : std::vector(all.begin(), all.end());
      const Location root = locate("/", Intent::change);
      for (std::string& path : options.paths) path = root.store->url(path);
      delete_paths(client_, options);
    });
  }

  /// A file takes the place of a file. Missing parents are made.
  void rename(nb::handle from, nb::handle to) const {
    with(from, Intent::change, [target = inside(text_of(to))](const Location& at) {
      const bool is_file = at.store->stat(at.path).get().type != EntryType::directory;
      if (at.path == target) return;
      at.store->make_directories(std::string(parent_path(target)), 0777).get();
      at.store->rename(at.path, target, {.overwrite = is_file}).get();
    });
  }

  /// Each end is a path here, or one on the local disk that starts with "file:".
  void copy_file(nb::handle from, nb::handle to, bool replace) const {
    blocking([&, source = text_of(from), target = text_of(to)] {
      const auto end = [&](const std::string& path, Intent intent) {
        return path.starts_with("file:") ? client_.connections().resolve(path, intent)
                                         : locate(path, intent);
      };
      Copier().copy(SourceFile(end(source, Intent::read)), end(target, Intent::change),
                    {.replace = replace});
    });
  }

  /// Each item is the bytes, or the exception that took their place.
  [[nodiscard]] nb::list read(nb::handle ranges) const {
    std::vector<Slice> slices;
    for (const nb::handle range : ranges) {
      slices.push_back({.path = inside(text_of(range[0])),
                        .start = nb::cast<std::optional<std::int64_t>>(range[1]),
                        .end = nb::cast<std::optional<std::int64_t>>(range[2])});
    }
    nb::list all;
    for (Result<std::string>& each :
         blocking([&] { return read_slices(*locate("/", Intent::read).store, slices); })) {
      const Result<std::string> bytes = std::move(each);  // Freed as it is copied.
      all.append(bytes ? nb::bytes(bytes->data(), bytes->size()) : to_python(bytes.error()));
    }
    return all;
  }

  [[nodiscard]] InputFile* open(nb::handle path) const {
    return look_at(path, [](const Location& at) { return std::make_unique<InputFile>(at); })
        .release();
  }

  [[nodiscard]] OutputFile* create(nb::handle path, char mode) const {
    return with(path, Intent::change,
                [&](const Location& at) { return std::make_unique<OutputFile>(at, mode); })
        .release();
  }

 private:
  /// fsspec matches patterns against the names that it is given, which a relative path never is.
  static std::string inside(const std::string& path) {
    if (!path.starts_with('/')) {
      fail(ErrorCode::invalid_path, "'{}': give a path that starts with /", path);
    }
    return normalize_path(path);
  }

  [[nodiscard]] Location locate(const std::string& path, Intent intent) const {
    const std::string named = root_ + inside(path);
    Location found = client_.connections().resolve(named, intent);
    // With no cluster configured, "hdfs:///a" must not read the local disk.
    const bool is_local = root_.empty() && found.url().starts_with("file:");
    return is_local ? client_.connections().resolve(named, Intent::change) : found;
  }

  template <class Work>
  std::invoke_result_t<Work, Location> with(nb::handle path, Intent intent,
                                            const Work& work) const {
    return blocking([&, given = text_of(path)] { return work(locate(given, intent)); });
  }

  /// `with`, for short work that changes nothing.
  template <class Work>
  std::invoke_result_t<Work, Location> look_at(nb::handle path, const Work& work) const {
    return short_calls_([&, given = text_of(path)] { return work(locate(given, Intent::read)); });
  }

  mutable ShortCalls short_calls_;
  Client client_;
  std::string root_;
};

}  // namespace

void bind_file_system(nb::module_& module) {
  nb::class_<FileSystem>(module, "FileSystem")
      .def(nb::init<const Session&, nb::handle>())
      .def("url", &FileSystem::url)
      .def("info", &FileSystem::info)
      .def("find", &FileSystem::find, nb::arg("path"), nb::arg("depth").none(),
           nb::arg("directories"), nb::arg("with_root"), nb::arg("details"))
      .def("make_directories", &FileSystem::make_directories)
      .def("remove_empty_directory", &FileSystem::remove_empty_directory)
      .def("remove", &FileSystem::remove)
      .def("rename", &FileSystem::rename)
      .def("copy_file", &FileSystem::copy_file)
      .def("read", &FileSystem::read)
      .def("open", &FileSystem::open)
      .def("create", &FileSystem::create);
}

}  // namespace howdah::python
