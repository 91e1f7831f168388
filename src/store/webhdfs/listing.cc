#include "store/webhdfs/listing.h"

#include "store/spool.h"
#include "store/webhdfs/refusal.h"

namespace howdah::webhdfs {
namespace {

constexpr std::size_t page_size = 1000;
/// The most that HDFS can be set to allow in a directory, and 600 bytes for each.
constexpr std::size_t most_entries = 6'400'000;
constexpr std::uint64_t longest_listing = std::uint64_t{4} << 30U;

/// A reply that holds an array of entries, cut into pages as it arrives: HttpFS and old NameNodes
/// give a whole directory in one. It is taken at once, since they would not wait for a slow reader.
class Reply {
 public:
  void take(net::HttpExchange& body) {
    for (std::string_view bytes; !(bytes = unwrap(body.read())).empty();) {
      for (std::size_t at = 0; at < bytes.size(); ++at) scan(bytes[at], text_.size() + at);
      text_.append(bytes);
      if (text_.size() - (cuts_.empty() ? 0 : cuts_.back()) > longest_reply ||
          cuts_.size() > most_entries / page_size + 2 || text_.size() > longest_listing) {
        fail(ErrorCode::limit, "the listing is longer than any that HDFS gives; check the port");
      }
    }
    // A NameNode that fails half way has already said that all is well.
    if (!has_ended_ || !envelope()) {
      fail(ErrorCode::protocol, "the listing is cut short, or not that of WebHDFS");
    }
  }

  /// The reply with its array left empty.
  [[nodiscard]] Json envelope() const {
    return Json::parse(text(0, cuts_.front() + 1) + text(cuts_.back(), text_.size()));
  }

  [[nodiscard]] std::size_t pages() const { return cuts_.size() - 1; }

  [[nodiscard]] std::vector<Entry> page(std::size_t index) const {
    std::string array = text(cuts_[index], cuts_[index + 1] + 1);
    array.front() = '[';
    array.back() = ']';
    return Json::parse(array).entries();
  }

 private:
  [[nodiscard]] std::string text(std::uint64_t begin, std::uint64_t end) const {
    std::string part;
    text_.read(begin, end, [&](std::string_view bytes) { part += bytes; });
    return part;
  }

  void scan(char c, std::uint64_t offset) {
    if (in_string_) {
      in_string_ = is_escaped_ || c != '"';
      is_escaped_ = !is_escaped_ && c == '\\';
    } else if (c == '"') {
      in_string_ = true;
    } else if (depth_ == 0) {
      if (c != '[' || has_ended_) return;
      depth_ = 1;
      cuts_.push_back(offset);
    } else if (c == '{' || c == '[') {
      ++depth_;
    } else if (c == '}' || c == ']') {
      has_ended_ = --depth_ == 0;
      if (has_ended_) cuts_.push_back(offset);
    } else if (c == ',' && depth_ == 1 && ++commas_ % page_size == 0) {
      cuts_.push_back(offset);
    }
  }

  Spool text_;
  /// Where the brackets of the array are, and the commas between its pages.
  std::vector<std::uint64_t> cuts_;
  std::size_t commas_ = 0;
  /// Counted from the array.
  int depth_ = 0;
  bool in_string_ = false;
  bool is_escaped_ = false;
  bool has_ended_ = false;
};

/// Where the next request resumes, given the name that a reply ended with; empty if there is none.
std::string resumption(const Settings& settings, const Json& envelope, std::string last) {
  if (settings.is_data_lake) {
    // Without a token, as before 2018, only an empty page shows the end.
    const Json token = envelope["FileStatuses"]["continuationToken"];
    return token ? token.text() : last;
  }
  if (envelope["FileStatuses"]) return "";
  if (envelope["DirectoryListing"]["remainingEntries"].number() == 0) return "";
  if (last.empty()) fail(ErrorCode::protocol, "the listing does not advance");
  return last;
}

/// A directory, and where in it a request starts.
struct Position {
  std::string path;
  std::string after;
};

Listing fetch(Service& service, const Position& from);

Listing page_of(Service& service, const Position& from, const std::shared_ptr<const Reply>& reply,
                std::size_t index) {
  Listing listing{.entries = reply->page(index)};
  if (!listing.entries.empty() && listing.entries.front().name.empty()) {
    fail(ErrorCode::not_a_directory, "not a directory");
  }
  if (index + 1 < reply->pages()) {
    listing.next = [=](Service& same) { return page_of(same, from, reply, index + 1); };
    return listing;
  }
  std::string after = resumption(service.settings, reply->envelope(),
                                 listing.entries.empty() ? "" : listing.entries.back().name);
  if (after.empty()) return listing;
  if (after == from.after) fail(ErrorCode::protocol, "the listing does not advance");
  listing.next = [rest = Position{.path = from.path, .after = std::move(after)}](Service& same) {
    return fetch(same, rest);
  };
  return listing;
}

Listing request(Service& service, const Position& from, const Call& call) {
  std::shared_ptr<Reply> reply;
  service.call(call, [&](net::HttpExchange& body) {
    reply = std::make_shared<Reply>();
    reply->take(body);
  });
  return page_of(service, from, reply, 0);
}

Listing fetch(Service& service, const Position& from) {
  const bool is_data_lake = service.settings.is_data_lake;
  Call call{.op = is_data_lake ? "LISTSTATUS" : "LISTSTATUS_BATCH", .path = from.path};
  if (is_data_lake) net::add_parameter(call.parameters, "listSize", std::to_string(page_size));
  if (!from.after.empty()) {
    net::add_parameter(call.parameters, is_data_lake ? "listAfter" : "startAfter", from.after);
  }
  return request(service, from, call);
}

}  // namespace

Listing list(Service& service, const std::string& path) {
  const Position start{.path = path};
  if (!service.lacks.paged_listing) {
    Result<Listing> first = attempt([&] { return fetch(service, start); });
    if (service.settings.is_data_lake || !is_unknown_to_server(first)) {
      return unwrap(std::move(first));
    }
  }
  Listing whole = request(service, start, {.op = "LISTSTATUS", .path = path});
  service.lacks.paged_listing = true;
  return whole;
}

}  // namespace howdah::webhdfs
