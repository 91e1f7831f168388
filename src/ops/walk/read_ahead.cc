#include "ops/walk/read_ahead.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/path.h"

namespace howdah {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

// Pages far ahead can sit unused for long. If they could take all the memory, the walk would go one
// call at a time until it reached them; so above `far_limit` the rest is kept for the pages within
// `near_distance` of the walker. Calls in flight can add a window of pages to either limit.
constexpr std::size_t far_limit = 6 * mebibyte;
constexpr std::size_t near_limit = 20 * mebibyte;
constexpr std::size_t near_distance = mebibyte;

/// What a NameNode puts into one reply, unless it is set otherwise.
constexpr std::size_t usual_page_entries = 1000;
constexpr std::size_t first_batch_size = BatchListing::max_directories / 2;

}  // namespace

struct ReadAhead::Inbox {
  std::mutex mutex;
  std::condition_variable_any filled;
  /// What each call asked for, and the pages for the first few of those.
  std::vector<std::pair<std::vector<Position>, Result<Pages>>> replies;
  /// Whether `replies` holds any; read without the lock, once for each entry of the walk.
  std::atomic<bool> has_pages = false;
};

ReadAhead::ReadAhead(Location root, Enter enter)
    : root_(std::move(root)),
      enter_(std::move(enter)),
      window_(root_.store->capabilities().metadata_concurrency),
      batches_(dynamic_cast<BatchListing*>(root_.store.get())),
      inbox_(std::make_shared<Inbox>()) {}

void ReadAhead::start(Result<Page> first_page) {
  receive(plan(plan_.end(), missing_.end(), {}), std::move(first_page).transform(as_deep));
}

void ReadAhead::start_flat(Result<DeepPage> first_page) {
  flat_ = dynamic_cast<FlatListing*>(root_.store.get());
  receive(plan(plan_.end(), missing_.end(), {}), std::move(first_page));
}

Listing ReadAhead::take() {
  const auto first = plan_.begin();
  while (first->state != State::arrived) {
    throw_if_cancelled();
    if (first->state == State::waiting && in_flight_ < std::max<std::size_t>(window_, 1)) {
      send(first);
    }
    send_more();
    {
      std::unique_lock lock(inbox_->mutex);
      wait(inbox_->filled, lock, [&] { return !inbox_->replies.empty(); });
    }
    collect();
  }
  Listing listing = std::move(first->listing);
  if (const PackedFiles& packed = first->packed; packed.count > 0) {
    const Result<void> unpacked = attempt([&] { packed.unpack(packed.bytes, spare_); });
    if (unpacked) {
      listing.entries.swap(spare_);
    } else {
      listing.error =
          unpacked.error().about(root_.store->url(join_path(root_.path, first->directory)));
    }
  }
  bytes_ -= first->bytes;
  plan_.pop_front();
  send_more();
  return listing;
}

void ReadAhead::poll() {
  if (!inbox_->has_pages.load(std::memory_order_relaxed)) return;
  collect();
  send_more();
}

void ReadAhead::drop_inside(std::size_t depth) {
  while (!plan_.empty()) {
    const auto first = plan_.begin();
    if (first->depth < depth || (first->depth == depth && !first->resume)) break;
    bytes_ -= first->bytes;
    if (first->state == State::waiting) --waiting_;
    if (first->state != State::arrived) missing_.erase(first->missing);
    if (first->state == State::sent) {
      first->state = State::dropped;
      dropped_.splice(dropped_.end(), plan_, first);
    } else {
      plan_.pop_front();
    }
  }
}

ReadAhead::Position ReadAhead::plan(Position before, std::list<Position>::iterator missing_before,
                                    Fetch fetch) {
  fetch.bytes = sizeof(Fetch) + fetch.directory.size();
  bytes_ += fetch.bytes;
  ++waiting_;
  const auto position = plan_.insert(before, std::move(fetch));
  position->missing = missing_.insert(missing_before, position);
  return position;
}

void ReadAhead::send(Position fetch) {
  std::vector<Position> fetches = batch_from(fetch);
  std::vector<std::string> paths;
  paths.reserve(fetches.size());
  for (const Position each : fetches) {
    each->state = State::sent;
    paths.push_back(join_path(root_.path, each->directory));
  }
  waiting_ -= fetches.size();
  ++in_flight_;
  auto deliver = [inbox = inbox_, fetches = std::move(fetches)](Result<Pages> pages) mutable {
    {
      const std::scoped_lock lock(inbox->mutex);
      inbox->replies.emplace_back(std::move(fetches), std::move(pages));
      inbox->has_pages.store(true, std::memory_order_relaxed);
    }
    inbox->filled.notify_one();
  };
  if (paths.size() > 1) {
    return batches_->list_several(std::move(paths))
        .then([deliver = std::move(deliver)](Result<BatchListing::Pages> listed) mutable {
          deliver(std::move(listed).transform([](BatchListing::Pages plain) {
            Pages pages;
            pages.reserve(plain.size());
            for (Result<BatchedPage>& each : plain) {
              if (each) {
                pages.emplace_back(as_deep(std::move(each->page)), std::move(each->packed));
              } else {
                pages.emplace_back(std::unexpected(std::move(each).error()));
              }
            }
            return pages;
          }));
        });
  }
  auto deliver_one = [deliver = std::move(deliver)](Result<DeepPage> page) mutable {
    Pages pages;
    pages.emplace_back(std::move(page));
    deliver(std::move(pages));
  };
  if (fetch->resume) return fetch->resume().then(std::move(deliver_one));
  if (flat_ != nullptr) return flat_->list_deep(paths.front()).then(std::move(deliver_one));
  root_.store->list(paths.front())
      .then([deliver_one = std::move(deliver_one)](Result<Page> page) mutable {
        deliver_one(std::move(page).transform(as_deep));
      });
}

std::vector<ReadAhead::Position> ReadAhead::batch_from(Position fetch) const {
  std::vector<Position> fetches{fetch};
  if (batches_ == nullptr || fetch->resume) return fetches;
  const std::size_t most = batch_size(fetch->depth);
  for (auto next = std::next(fetch->missing); next != missing_.end(); ++next) {
    if (fetches.size() >= most || (*next)->state != State::waiting || (*next)->resume) break;
    fetches.push_back(*next);
  }
  return fetches;
}

void ReadAhead::send_more() {
  if (window_ <= 1) return;  // Such a store works on this thread: early is no sooner.
  if (waiting_ == 0) return;
  if (bytes_ < far_limit) {
    for (auto fetch = missing_.begin(); waiting_ > 0 && in_flight_ < window_; ++fetch) {
      if ((*fetch)->state == State::waiting) send(*fetch);
    }
  } else if (bytes_ < near_limit) {
    std::size_t distance = 0;
    auto fetch = plan_.begin();
    for (std::size_t seen = 0; seen < 2 * window_ && fetch != plan_.end(); ++seen, ++fetch) {
      if (in_flight_ >= window_ || distance >= near_distance) break;
      if (fetch->state == State::waiting) send(fetch);
      distance += fetch->bytes;
    }
  }
}

void ReadAhead::collect() {
  decltype(Inbox::replies) replies;
  {
    const std::scoped_lock lock(inbox_->mutex);
    replies.swap(inbox_->replies);
    inbox_->has_pages.store(false, std::memory_order_relaxed);
  }
  in_flight_ -= replies.size();
  for (auto& [fetches, pages] : replies) {
    const std::size_t answered = pages ? pages->size() : fetches.size();
    if (pages && batches_ != nullptr)
      resize_batches(fetches.front()->depth, fetches.size(), *pages);
    for (std::size_t i = 0; i < fetches.size(); ++i) {
      if (fetches[i]->state == State::dropped) {
        dropped_.erase(fetches[i]);
      } else if (i >= answered) {
        fetches[i]->state = State::waiting;
        ++waiting_;
      } else if (pages) {
        fetches[i]->packed = std::move((*pages)[i].packed);
        receive(fetches[i], std::move((*pages)[i].page));
      } else {
        receive(fetches[i], std::unexpected(pages.error()));
      }
    }
  }
}

std::size_t ReadAhead::batch_size(std::size_t depth) const {
  return depth < batch_sizes_.size() ? batch_sizes_[depth] : first_batch_size;
}

/// Directories of one depth tend to be alike. A batch that is cut short costs a round trip, and one
/// that is too small costs the server calls.
void ReadAhead::resize_batches(std::size_t depth, std::size_t asked, const Pages& pages) {
  std::size_t entries = 0;
  for (const Arrival& each : pages) {
    entries += each.packed.count + (each.page ? each.page->entries.size() : 0);
  }
  if (depth >= batch_sizes_.size()) batch_sizes_.resize(depth + 1, first_batch_size);
  std::size_t& size = batch_sizes_[depth];
  if (pages.size() < asked) {
    size = pages.size();
  } else if (asked >= size) {
    const std::size_t would_fit = asked * usual_page_entries / std::max<std::size_t>(entries, 1);
    size = std::clamp(would_fit, size, std::min(2 * size, BatchListing::max_directories));
  }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as what came along.
void ReadAhead::receive(Position fetch, Result<DeepPage> page) {
  if (std::exchange(fetch->state, State::arrived) == State::waiting) --waiting_;
  const auto behind = std::next(fetch);
  const auto missing_behind = missing_.erase(fetch->missing);
  Listing& listing = fetch->listing;
  if (!page) {
    listing.error = std::move(page).error();
    return;
  }
  listing.entries = std::move(page->entries);
  listing.entered.reserve(listing.entries.size());
  std::size_t bytes = (listing.entries.capacity() * sizeof(Entry)) + fetch->packed.bytes.size();
  auto below = page->below.begin();
  for (const Entry& entry : listing.entries) {
    const bool came_along = below != page->below.end() && below->index == listing.entered.size();
    bytes += entry.name.size() + entry.owner.size() + entry.group.size() + entry.version.size();
    const bool entered =
        entry.type == EntryType::directory && enter_(fetch->directory, entry, fetch->depth + 1);
    listing.entered.push_back(entered);
    if (entered) {
      const Position inner =
          plan(behind, missing_behind,
               {.directory = join_path(fetch->directory, entry.name), .depth = fetch->depth + 1});
      if (came_along) receive(inner, std::move(*below));
    }
    if (came_along) ++below;
  }
  fetch->bytes += bytes;
  bytes_ += bytes;
  listing.more = static_cast<bool>(page->next);
  if (listing.more) {
    plan(behind, missing_behind,
         {.directory = fetch->directory, .depth = fetch->depth, .resume = std::move(page->next)});
  }
}

}  // namespace howdah
