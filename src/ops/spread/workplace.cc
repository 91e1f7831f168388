#include "ops/spread/workplace.h"

#include <set>
#include <variant>

#include "base/call_window.h"
#include "base/path.h"
#include "base/random.h"
#include "rows/stored/stored_file.h"
#include "store/lookups.h"

namespace howdah::spread {
namespace {

constexpr std::uint16_t directory_permissions = 0777;

std::string workplace_of(const Sheet& job) { return job.one("workplace").text("path"); }
std::string marker_in(std::string_view workplace) { return join_path(workplace, "open"); }

bool is_open(Store& store, const Sheet& job) {
  return stat_if_any(store, marker_in(workplace_of(job))).has_value();
}

}  // namespace

// It is named like a load's work directory, so that loads sweep up one whose driver was killed.
Workplace::Workplace(const Location& holder, SheetWriter& job)
    : directory_{.store = holder.store,
                 .path = table::work_path(holder.path, table::new_load_id())} {
  table::write_record(*directory_.store, marker_in(directory_.path), "");
  job.add("workplace").field("path", directory_.path);
}

Workplace::~Workplace() {
  const CleanupScope cleanup;
  // The marker goes first: an attempt that adds a file meanwhile then finds that it must tidy up.
  for (const std::string& path : {marker_in(directory_.path), directory_.path}) {
    std::ignore = attempt([&] { directory_.store->remove(path, true).get(); });
  }
}

void Workplace::adopt(const std::vector<Sheet>& reports, table::StagedLoad& load) const {
  Store& store = *directory_.store;
  std::vector<std::pair<std::string, std::string>> moves;
  std::set<std::string> directories;
  for (const Sheet& report : reports) {
    for (const Line& part : report.all("part")) {
      moves.emplace_back(normalize_path(join_path(directory_.path, part.text("file"))),
                         load.name_part(part.text("extension"), part.text("below")));
      directories.emplace(parent_path(moves.back().second));
    }
  }
  CallWindow<std::monostate, void> calls(
      store.capabilities().metadata_concurrency, [](auto /*unused*/, Result<void> done) {
        unwrap(std::move(done).transform_error(rows::since_listing));
      });
  calls.run([&] {
    for (const std::string& path : directories) {
      calls.add({}, store.make_directories(path, directory_permissions));
    }
  });
  calls.run([&] {
    for (const auto& [from, to] : moves) calls.add({}, store.rename(from, to, {}));
  });
}

void check_open(Store& store, const Sheet& job) {
  if (is_open(store, job)) return;
  fail(
      ErrorCode::changed,
      "{}: the job is over, or this machine does not see the driver's directory; a local path must "
      "be on a file system that all machines share",
      store.url(parent_path(workplace_of(job))));
}

Attempt::Attempt(Store& store, const Sheet& job) : store_(store), job_(job), name_(random_name()) {
  check_open(store_, job_);
}

Attempt::~Attempt() {
  if (is_offered_) return;
  std::ignore = attempt([&] {
    const CleanupScope cleanup;
    store_.remove(is_open(store_, job_) ? path_of("") : workplace_of(job_), true).get();
  });
}

std::string Attempt::path_of(std::string_view name) const {
  return join_path(workplace_of(job_), join_path(name_, name));
}

std::unique_ptr<Writer> Attempt::add_part(std::string_view extension, const std::string& below) {
  // Creating a file makes its parents.
  check_open(store_, job_);
  std::unique_lock lock(mutex_);
  const std::string path = path_of(std::to_string(parts_.size()));
  parts_.push_back({.extension = std::string(extension), .below = below});
  lock.unlock();
  std::unique_ptr<Writer> part = store_.create(path, {});
  // If the job ended just now, the directory that this has brought back goes again at once.
  check_open(store_, job_);
  return part;
}

std::string Attempt::scratch_path() const {
  check_open(store_, job_);
  return path_of("scratch");
}

void Attempt::offer(SheetWriter& report) {
  check_open(store_, job_);
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    report.add("part")
        .field("file", join_path(name_, std::to_string(i)))
        .field("extension", parts_[i].extension)
        .field("below", parts_[i].below);
  }
  is_offered_ = true;
}

}  // namespace howdah::spread
