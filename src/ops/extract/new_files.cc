#include "ops/extract/new_files.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "base/call_window.h"
#include "base/file_lock.h"
#include "base/time.h"
#include "base/worker_pool.h"
#include "ops/state/finished.h"
#include "ops/state/sample.h"
#include "rows/bytes/file_kind.h"
#include "rows/stored/stretch.h"
#include "store/local/local_store.h"
#include "store/local/open_files.h"

namespace howdah {
namespace {

using Standing = GivenFiles::Standing;

/// For so long after its last change, a local file may get the rest of its last line.
constexpr std::chrono::minutes resting_time{5};
/// Of a larger local file, such as a log, each run would read too much again.
constexpr std::uint64_t most_sampled_whole = std::uint64_t{64} << 20U;

[[noreturn]] void refuse_altered(const Store& store, const std::string& path) {
  fail(ErrorCode::changed,
       "{}: it was altered after an earlier run read it; leave it out with --glob, or remove its "
       "line from the state file to read it all again",
       store.url(path));
}

struct Candidate {
  table::TableFile file;
  Entry entry;
  GivenFiles::Verdict verdict;
};

/// How far a file is to be read, and the sample of that.
struct Share {
  std::uint64_t size = 0;
  std::string sample;
};

/// Looks into files that are new or larger. Thread-safe.
class Examiner {
 public:
  Examiner(Store& store, const rows::Codec* codec) : store_(store), codec_(codec) {}

  Share examine(const std::string& path, const Entry& entry, const GivenFiles::Verdict& verdict) {
    if (entry.size == 0) return {};
    const std::unique_ptr<Reader> file = store_.open(path);
    if (file->size() < entry.size) {
      fail(ErrorCode::changed, "{}: was cut short while being read", store_.url(path));
    }
    const std::optional<Location> mounted = store_.mounted_at(path);
    const bool on_disk = is_local(mounted ? *mounted->store : store_);
    // A local file keeps its id when it is written anew, and an object has none.
    const bool may_be_rewritten = on_disk || entry.id == 0;
    const std::string head = may_be_rewritten ? head_of(*file) : "";
    const bool is_text = may_be_rewritten && rows::codec_of(path, head, codec_) == nullptr &&
                         !rows::is_sequence_file(head) && !rows::is_parquet(head);
    std::uint64_t size = entry.size;
    // In UTF-16, no single byte ends a line.
    if (on_disk && is_text && !head.contains('\0')) {
      const std::uint64_t whole = rows::end_of_whole_lines(*file, verdict.given_size, size, "\n");
      if (whole < size && may_go_on(mounted ? mounted->path : path, entry)) size = whole;
    }
    const bool is_all = is_text && (!on_disk || size <= most_sampled_whole);
    std::optional<std::string> sample = next_sample(
        *file, size, is_all ? Sampled::all : Sampled::ends, verdict.sample, verdict.given_size);
    if (!sample) refuse_altered(store_, path);
    return {.size = size, .sample = *std::move(sample)};
  }

 private:
  static std::string head_of(Reader& file) {
    std::string head(std::min<std::uint64_t>(file.size(), rows::head_size), '\0');
    file.read(0, head);
    return head;
  }

  bool may_go_on(const std::string& local_path, const Entry& entry) {
    if (std::chrono::abs(current_time() - entry.modified.value_or(Timestamp())) < resting_time)
      return true;
    const std::scoped_lock lock(mutex_);
    if (!being_written_) being_written_ = local::files_being_written();
    return being_written_->contains(real_path(local_path));
  }

  Store& store_;
  const rows::Codec* codec_;
  std::mutex mutex_;
  std::optional<std::set<std::string>> being_written_;
};

std::string note_on(const std::vector<std::string>& unfinished) {
  if (unfinished.empty()) return {};
  return fmt::format(
      "{}{}: its last line has no line end, so it waits for one, or until the file is closed and "
      "{} minutes old",
      unfinished.front(),
      unfinished.size() > 1 ? fmt::format(" (and {} more)", unfinished.size() - 1) : "",
      resting_time.count());
}

}  // namespace

NewFiles take_new_files(Store& store, std::vector<table::TableFile> files, GivenFiles& given,
                        const rows::Codec* codec) {
  NewFiles taken;
  std::vector<std::string> unfinished;
  const auto take = [&](Candidate& each, Result<Share> examined) {
    Share share = unwrap(std::move(examined));
    if (share.size < each.entry.size) {
      unfinished.push_back(store.url(each.file.path));
      if (share.size == each.verdict.given_size) return;
    }
    each.entry.size = share.size;
    given.add(each.file.path, each.entry, std::move(share.sample));
    each.file.listed = table::Listed::from(each.entry);
    taken.files.push_back({.file = std::move(each.file), .given_size = each.verdict.given_size});
  };
  const Capabilities capabilities = store.capabilities();
  Examiner examiner(store, codec);
  WorkerPool pool(capabilities.transfer_concurrency);
  CallWindow<Candidate, Share> examining(4 * capabilities.transfer_concurrency, take);

  const auto examine = [&](table::TableFile& file, Result<std::optional<Entry>> finished) {
    const std::optional<Entry> entry = unwrap(std::move(finished));
    if (!entry) return;
    const GivenFiles::Verdict verdict = given.look_up(file.path, *entry);
    if (verdict.standing == Standing::given) return;
    if (verdict.standing == Standing::changed) refuse_altered(store, file.path);
    Future<Share> share = pool.submit([&examiner, path = file.path, entry, verdict] {
      return examiner.examine(path, *entry, verdict);
    });
    examining.add({.file = std::move(file), .entry = *entry, .verdict = verdict}, std::move(share));
  };
  CallWindow<table::TableFile, std::optional<Entry>> asking(capabilities.metadata_concurrency,
                                                            examine);
  for (table::TableFile& file : files) {
    const bool is_link = file.listed.type == EntryType::link;
    const Entry listed =
        is_link ? store.stat(store.follow_link(file.path)).get() : file.listed.entry();
    if (given.look_up(file.path, listed).standing == Standing::given) continue;
    Future<std::optional<Entry>> finished = finished_file(store, file.path, listed);
    asking.add(std::move(file), std::move(finished));
  }
  asking.drain();
  examining.drain();
  taken.held_back = note_on(unfinished);
  return taken;
}

}  // namespace howdah
