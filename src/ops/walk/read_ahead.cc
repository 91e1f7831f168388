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
        .then([deliver = std::move(deliver)](Result<std::vector<Result<Page>>> listed) mutable {
          deliver(std::move(listed).transform([](std::vector<Result<Page>> plain) {
            Pages pages;
            pages.reserve(plain.size());
            for (Result<Page>& page : plain) pages.push_back(std::move(page).transform(as_deep));
            return pages;
          }));
        });
  }
  auto deliver_one = [deliver = std::move(deliver)](Result<DeepPage> page) mutable {
    Pages pages;
    pages.push_back(std::move(page));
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
  for (auto next = std::next(fetch->missing); next != missing_.end(); ++next) {
    if (fetches.size() >= batch_size_ || (*next)->state != State::waiting || (*next)->resume) break;
    fetches.push_back(*next);
  }
  return fetches;
}

void ReadAhead::send_more() {
  if (window_ <= 1) return;  // Such a store works on this thread: early is no sooner.
  if (bytes_ < far_limit) {
    for (auto fetch = missing_.begin(); fetch != missing_.end() && in_flight_ < window_; ++fetch) {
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
    if (answered < fetches.size()) {
      batch_size_ = answered;
    } else if (answered >= batch_size_) {
      batch_size_ = std::min(batch_size_ + 1, BatchListing::max_directories);
    }
    for (std::size_t i = 0; i < fetches.size(); ++i) {
      if (fetches[i]->state == State::dropped) {
        dropped_.erase(fetches[i]);
      } else if (i >= answered) {
        fetches[i]->state = State::waiting;
      } else {
        receive(fetches[i], pages ? std::move((*pages)[i]) : std::unexpected(pages.error()));
      }
    }
  }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as what came along.
void ReadAhead::receive(Position fetch, Result<DeepPage> page) {
  fetch->state = State::arrived;
  const auto behind = std::next(fetch);
  const auto missing_behind = missing_.erase(fetch->missing);
  Listing& listing = fetch->listing;
  if (!page) {
    listing.error = std::move(page).error();
    return;
  }
  listing.entries = std::move(page->entries);
  listing.entered.reserve(listing.entries.size());
  std::size_t bytes = listing.entries.capacity() * sizeof(Entry);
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
