#include "ops/table/records.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/path.h"
#include "base/time.h"
#include "ops/table/recovery.h"
#include "ops/walk/walker.h"
#include "store/batch_removal.h"
#include "store/facet.h"
#include "store/server_copy.h"

namespace howdah::table {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view record_prefix = "v3.";
constexpr std::array<std::string_view, 4> decision_texts{"withdrawn\n", "aborted\n", "added\n",
                                                         "replaced\n"};

struct Lock {
  std::vector<Claim> claims;
  /// The paths of records whose claim was not listed.
  std::vector<std::string> strays;
};

Lock read_lock(Store& store, const std::string& directory) {
  const std::string folder = join_path(directory, lock_name);
  Lock lock;
  for (const Listed& record : list_if_any(store, folder)) {
    const std::string path = join_path(folder, record.name);
    const std::size_t id_end = record.name.find('.', record_prefix.size());
    if (!record.name.starts_with(record_prefix) || id_end == std::string::npos ||
        !starts_with_id(std::string_view(record.name).substr(record_prefix.size()))) {
      fail(ErrorCode::unsupported,
           "{}: a load in a format that this howdah does not know; upgrade it", store.url(path));
    }
    if (record.name.find('.', id_end + 1) == std::string::npos) {
      lock.claims.push_back(
          {.id = record.name.substr(record_prefix.size(), id_end - record_prefix.size()),
           .path = path});
    } else if (lock.claims.empty() || !path.starts_with(lock.claims.back().path + '.')) {
      lock.strays.push_back(path);
      continue;
    }
    Claim& claim = lock.claims.back();
    claim.closed = claim.closed || path == claim.closed_path();
    claim.changed = std::max(claim.changed, record.modified.value_or(current_time()));
    claim.versions += record.name + record.version;
  }
  return lock;
}

struct Outcome {
  Decision decision;
  Timestamp time;
};

/// It counts only if the claim is still there afterwards: a slow process may make one too late.
std::optional<Outcome> read_outcome(Store& store, const Claim& claim) {
  const std::optional<Entry> entry = stat_if_any(store, claim.outcome_path());
  if (!entry) return std::nullopt;
  const Result<std::string> text =
      attempt([&] { return read_record(store, claim.outcome_path()); });
  if (failed_with(text, ErrorCode::not_found) || failed_with(text, ErrorCode::changed)) {
    return std::nullopt;
  }
  const auto* const known = std::ranges::find(decision_texts, unwrap(text));
  if (known == decision_texts.end()) {
    fail(ErrorCode::unsupported, "{}: an outcome that this howdah does not know; upgrade it",
         entry->path);
  }
  if (!stat_if_any(store, claim.path)) return std::nullopt;
  return Outcome{.decision = static_cast<Decision>(known - decision_texts.begin()),
                 .time = entry->modified.value_or(Timestamp())};
}

bool is_commit(Decision decision) {
  return decision == Decision::added || decision == Decision::replaced;
}

}  // namespace

bool commits_by_record(const Store& store, const std::string& directory) {
  return !capabilities_at(store, directory).atomic_rename;
}

Claim claim_for(const std::string& directory, const std::string& id, unsigned attempt) {
  return {.id = id,
          .path = join_path(join_path(directory, lock_name),
                            fmt::format("{}{}.{:04}", record_prefix, id, attempt))};
}

Unseen unseen_by_records(Store& store, const std::string& directory) {
  Unseen unseen;
  for (const Claim& claim : read_lock(store, directory).claims) {
    const std::optional<Outcome> outcome = claim.closed ? std::nullopt : read_outcome(store, claim);
    unseen.is_changing = unseen.is_changing || !claim.closed;
    if (outcome && outcome->decision == Decision::replaced) {
      unseen.replacer = claim.id;
      unseen.replaced_until = outcome->time;
    } else if (!outcome || outcome->decision == Decision::aborted) {
      unseen.loads.push_back(claim.id);
    }
  }
  return unseen;
}

Records::Records(std::shared_ptr<Store> store, std::string directory)
    : store_(std::move(store)), directory_(std::move(directory)) {}

std::optional<Decision> Records::decide(const Claim& claim, Decision wanted) const {
  const Result<void> made = attempt([&] {
    write_record(*store_, claim.outcome_path(), decision_texts.at(std::to_underlying(wanted)));
  });
  if (!failed_with(made, ErrorCode::already_exists)) unwrap(made);
  if (const std::optional<Outcome> outcome = read_outcome(*store_, claim)) return outcome->decision;
  if (stat_if_any(*store_, claim.path)) {
    fail(ErrorCode::changed, "{}: was removed by something else",
         store_->url(claim.outcome_path()));
  }
  remove(claim.outcome_path());
  return std::nullopt;
}

void Records::complete(const Claim& claim) const {
  const std::optional<Outcome> outcome = read_outcome(*store_, claim);
  if (!outcome) return;
  if (outcome->decision == Decision::replaced) {
    remove_files(claim, {.replacer = claim.id, .replaced_until = outcome->time});
  }
  // With the id, readers can tell one load's from the next within a second.
  write_record(*store_, join_path(directory_, success_name), claim.id + '\n', true);
}

void Records::undo(const Claim& claim) const {
  // First, so that a load that is only slow has nothing left to copy.
  remove(work_path(directory_, claim.id), true);
  remove_files(claim, {.loads = {claim.id}});
  if (claim.closed) return;
  const Result<void> back =
      copy(claim.success_path(), join_path(directory_, success_name), false).result();
  if (!failed_with(back, ErrorCode::not_found) && !failed_with(back, ErrorCode::already_exists)) {
    unwrap(back);
  }
}

void Records::release(const Claim& claim) const {
  // The claim goes first: without its outcome it would pass for undecided.
  remove(claim.path);
  const std::string folder(parent_path(claim.path));
  for (const Listed& record : list_if_any(*store_, folder)) {
    const std::string path = join_path(folder, record.name);
    if (path.starts_with(claim.path + '.')) remove(path);
  }
  remove_if_empty(*store_, folder);
}

void Records::close(const Claim& claim) const {
  write_record(*store_, claim.closed_path(), "", true);
}

bool Records::is_contested(const Claim& own) const {
  return std::ranges::any_of(read_lock(*store_, directory_).claims, [&](const Claim& claim) {
    return !claim.closed && claim.path != own.path;
  });
}

void Records::await(Duration patience) const {
  // For each state that a claim was seen in, when to give up on it.
  std::map<std::string, Deadline> limits;
  for (Duration pause = 10ms;; pause = std::min<Duration>(2 * pause, patience / 10)) {
    const Lock lock = read_lock(*store_, directory_);
    if (std::ranges::all_of(lock.claims, &Claim::closed)) return sweep(lock.claims, lock.strays);
    for (const Claim& claim : lock.claims) {
      const Deadline limit =
          limits.try_emplace(claim.versions, Clock::now() + patience).first->second;
      // The store's clock may differ from ours, so it spares the wait only by a wide margin.
      const bool long_dead = claim.changed + 10min < current_time();
      if (!claim.closed && (long_dead || Clock::now() >= limit)) end(claim);
    }
    sleep_for(pause);
  }
}

void Records::end(const Claim& claim) const {
  const std::optional<Decision> decision = decide(claim, Decision::aborted);
  if (decision == Decision::aborted) {
    undo(claim);
    close(claim);
    return;
  }
  if (decision && is_commit(*decision)) {
    complete(claim);
    remove(work_path(directory_, claim.id), true);
  }
  release(claim);
}

/// What cannot be removed harms nothing.
void Records::sweep(const std::vector<Claim>& claims,
                    const std::vector<std::string>& strays) const {
  std::ignore = attempt([&] {
    for (const Claim& claim : claims) {
      if (claim.changed + std::chrono::weeks(1) > current_time()) continue;
      undo(claim);
      release(claim);
    }
    for (const std::string& stray : strays) {
      if (!stat_if_any(*store_, stray.substr(0, stray.rfind('.')))) remove(stray);
    }
  });
  throw_if_cancelled();
}

/// Removes the files that `doomed` hides, and the directories that only they kept.
void Records::remove_files(const Claim& claim, const Unseen& doomed) const {
  std::vector<std::pair<std::string, Entry>> files;
  std::vector<std::string> directories;
  const auto remove_found = [&] {
    // No later load of this directory has begun while the claim stands.
    if (!doomed.replacer.empty() && !stat_if_any(*store_, claim.path)) return false;
    std::vector<Future<void>> calls;
    for (const auto& [path, entry] : std::exchange(files, {})) {
      calls.push_back(remove_listed(*store_, path, entry, false));
    }
    for (Future<void>& call : calls) {
      const Result<void> removed = call.result();
      if (!failed_with(removed, ErrorCode::not_found) &&
          !failed_with(removed, ErrorCode::changed)) {
        unwrap(removed);
      }
    }
    return true;
  };
  const auto is_data = [](const WalkStep& step) {
    return step.depth > 1 || !step.entry.name.starts_with(private_prefix);
  };
  std::string last_file;
  Walker walker({store_, directory_}, {.enter = is_data, .with_root = true, .enters_most = true});
  while (const WalkStep* step = walker.next()) {
    if (step->leaving) {
      // A key that is no path is no load's, and must not keep the lock held for ever.
      if (step->error && step->error->code() != ErrorCode::invalid_path) throw Error(*step->error);
      const bool was_made = step->entry.modified && is_within(last_file, step->path);
      if (step->depth > 0 && (was_made || !doomed.replacer.empty()))
        directories.push_back(step->path);
    } else if (!step->is_directory() && step->depth > 0 && is_data(*step) &&
               doomed.hides(step->entry.name, step->entry.modified)) {
      last_file = step->path;
      files.emplace_back(step->path, step->entry);
      if (files.size() == BatchRemoval::window && !remove_found()) return;
    }
  }
  if (!remove_found()) return;
  for (const std::string& directory : directories) remove_if_empty(*store_, directory);
}

Future<void> Records::copy(const std::string& from, const std::string& to, bool replace) const {
  const auto source = find_facet<ServerCopy>({store_, from});
  const auto target = find_facet<ServerCopy>({store_, to});
  if (!source || !target || source->store != target->store) {
    fail(ErrorCode::unsupported, "{}: is in another store than its table", store_->url(to));
  }
  return (*source)->copy_file(source->path, target->path, replace);
}

void Records::remove(const std::string& path, bool recursive) const {
  const Entry entry{.type = recursive ? EntryType::directory : EntryType::file};
  const Result<void> removed = remove_listed(*store_, path, entry, recursive).result();
  if (!failed_with(removed, ErrorCode::not_found)) unwrap(removed);
}

}  // namespace howdah::table
