#include "cli/dfs/tree.h"

#include "base/path.h"
#include "ops/walk/walker.h"
#include "store/hdfs_features.h"

namespace howdah::cli::dfs {
namespace {

class Tour {
 public:
  Tour(Shell& shell, const Item& directory, const Descent& descent)
      : shell_(shell),
        root_(directory),
        descent_(descent),
        prefix_(directory.child_prefix()),
        hides_crcs_(is_local(directory.store())),
        item_{.at = directory.at, .is_behind_link = directory.is_link || directory.is_behind_link},
        walker_(directory.at, {.enter = [&descent](const WalkStep& step) {
                  return descent.is_recursive &&
                         !(descent.changes_access && descent.changes_access(step.entry));
                }}) {}

  void run() {
    while (WalkStep* step = walker_.next()) {
      if (step->depth == 0) refuse(root_.shown, is_no_directory);
      step->leaving ? leave(*step) : arrive(*step);
    }
  }

 private:
  void describe(WalkStep& step) {
    item_.shown.assign(prefix_).append(step.entry.relative);
    item_.at.path.assign(step.path);
    item_.depth = root_.depth + step.depth;
    item_.exists = true;
    std::swap(item_.entry, step.entry);
    item_.follow();
  }

  void arrive(WalkStep& step) {
    const bool is_hidden = hides_crcs_ && is_crc_file(step.entry.name);
    const bool is_visited = !is_hidden && shell_.guard([this, &step] { visit(step); });
    // The visit may have mended what kept the walker out.
    const bool reads_again = step.error && descent_.changes_access;
    is_passed_over_ = step.entered && (!is_visited || reads_again);
    if (is_passed_over_) walker_.skip_rest(step.depth);
    if (is_visited && descent_.is_recursive && item_.is_directory() &&
        (!step.entered || reads_again)) {
      shell_.guard([this] { descend(shell_, item_, descent_); });
    }
  }

  void visit(WalkStep& step) {
    describe(step);
    if (!item_.exists) return;
    if (descent_.look_ahead) descent_.look_ahead(item_, walker_.upcoming(step.depth));
    descent_.visit(item_);
  }

  void leave(WalkStep& step) {
    if (std::exchange(is_passed_over_, false)) return;
    if (step.error) return shell_.report(*step.error);
    if (!descent_.leave) return;
    describe(step);
    shell_.guard([this] { descent_.leave(item_); });
  }

  Shell& shell_;
  const Item& root_;
  const Descent& descent_;
  std::string prefix_;
  bool hides_crcs_;
  /// The directory that was just entered, whose `leaving` step comes next.
  bool is_passed_over_ = false;
  Item item_;
  Walker walker_;
};

Usage add_up(const Item& item) {
  Usage usage;
  const auto add = [&](const Entry& entry) {
    const auto size = static_cast<std::int64_t>(entry.size);
    ++(entry.type == EntryType::directory ? usage.all.directories : usage.all.files);
    usage.all.length += size;
    usage.all.space += size * entry.replication.value_or(1);
  };
  add(item.entry);
  if (!item.is_directory()) return usage;
  const bool hides_crcs = is_local(item.store());
  Walker walker(item.at, {});
  while (const WalkStep* step = walker.next()) {
    if (step->error) throw Error(*step->error);
    if (!step->leaving && !(hides_crcs && is_crc_file(step->entry.name))) add(step->entry);
  }
  return usage;
}

bool is_mounted_with_parent(const Location& at) {
  const auto own = at.store->mounted_at(at.path);
  const auto above = at.store->mounted_at(std::string(parent_path(at.path)));
  return at.path != "/" && own && above && own->store == above->store &&
         own->path == join_path(above->path, base_name(at.path));
}

}  // namespace

void descend(Shell& shell, const Item& directory, const Descent& descent) {
  Tour(shell, directory, descent).run();
  if (descent.leave) descent.leave(directory);
}

void walk(Shell& shell, const Item& item, const Descent& descent) {
  descent.visit(item);
  if (descent.is_recursive && item.is_directory()) descend(shell, item, descent);
}

std::vector<Item> children(Shell& shell, const Item& directory) {
  std::vector<Item> items;
  descend(shell, directory,
          {.visit = [&](const Item& item) { items.push_back(item); }, .is_recursive = false});
  sort_by_path(items);
  return items;
}

void change_trees(Shell& shell, const TreeChange& how) {
  const auto visit = [&](const Item& item) {
    Future<void> call = how.change(item);
    if (!call.valid()) return;
    const auto check = [&how, shown = item.shown](Result<void> done) {
      if (done || how.doing.empty() || ends_run(done.error())) return unwrap(std::move(done));
      refuse(fmt::format("{} '{}': {}", how.doing, shown, words_of(done.error())));
    };
    // Nothing is changed in a directory that could not be changed itself.
    if (how.is_recursive && item.is_directory()) return check(call.result());
    shell.then(std::move(call), check);
  };
  const Descent descent{
      .visit = visit, .changes_access = how.changes_access, .is_recursive = how.is_recursive};
  shell.each([&](const Item& item) { walk(shell, item, descent); });
}

Future<Usage> usage_of(const Item& item, bool only_quotas) {
  const auto found = find_facet<HdfsFeatures>(item.at);
  if (!found) return Future<Usage>(attempt([&] { return add_up(item); }));
  return only_quotas ? (*found)->quota_usage(found->path) : (*found)->summary(found->path);
}

std::vector<Item> mount_points(Shell& shell, const Item& item) {
  std::vector<Item> points;
  if (item.store().mounted_at(item.at.path)) {
    Item& point = points.emplace_back(item);
    while (is_mounted_with_parent(point.at))
      point.at.path = std::string(parent_path(point.at.path));
  } else if (item.is_directory() && item.at.url().starts_with("viewfs:")) {
    for (const Item& child : children(shell, item)) {
      std::ranges::move(mount_points(shell, child), std::back_inserter(points));
    }
  }
  return points;
}

}  // namespace howdah::cli::dfs
