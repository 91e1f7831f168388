#include "rows/bytes/encoding.h"

#include <algorithm>
#include <cerrno>

#include "base/error.h"

// The C library's. Where GNU libiconv is installed, <iconv.h> is its header and leads to it, and
// every run would pay for loading one more library.
extern "C" {
void* iconv_open(const char* to, const char* from);
std::size_t iconv(void* converter, char** in, std::size_t* in_left, char** out,
                  std::size_t* out_left);
int iconv_close(void* converter);
}

namespace howdah::rows {
namespace {

constexpr std::string_view utf8 = "UTF-8";

class Decoder final : public Source {
 public:
  Decoder(std::unique_ptr<Lookahead> source, const std::string& encoding, const std::string& name)
      : source_(std::move(source)), recoder_(encoding, std::string(utf8), name) {}

  std::size_t read(std::span<char> buffer) override {
    while (given_ == decoded_.size()) {
      const std::string_view text = source_->peek(std::size_t{64} << 10);
      decoded_.recycle();
      given_ = 0;
      if (text.empty()) {
        recoder_.finish(decoded_);
        break;
      }
      const std::size_t taken = recoder_.convert(text, decoded_);
      if (taken == 0) recoder_.refuse();
      source_->skip(taken);
    }
    const std::size_t got = decoded_.view().copy(buffer.data(), buffer.size(), given_);
    given_ += got;
    return got;
  }

 private:
  std::unique_ptr<Lookahead> source_;
  Recoder recoder_;
  Buffer decoded_;
  std::size_t given_ = 0;
};

}  // namespace

Recoder::Recoder(std::string from, std::string to, std::string name)
    : from_(std::move(from)), to_(std::move(to)), name_(std::move(name)) {
  const std::string& encoding = from_ == utf8 ? to_ : from_;
  // After "//" iconv takes flags that alter or drop characters.
  const bool plain = !encoding.contains('/');
  converter_ = plain ? iconv_open(to_.c_str(), from_.c_str()) : nullptr;
  if (!plain || reinterpret_cast<std::intptr_t>(converter_) == -1) {
    fail(ErrorCode::usage, "--encoding {} is not known; `iconv -l` lists the names", encoding);
  }
}

Recoder::~Recoder() { iconv_close(converter_); }

std::size_t Recoder::convert(std::string_view text, Buffer& out) {
  char* input = const_cast<char*>(text.data());  // NOLINT(*-const-cast): iconv only reads it.
  std::size_t left = text.size();
  int error = E2BIG;
  while (error == E2BIG) {
    const char* const input_start = input;
    std::size_t room = (2 * left) + padding;
    char* const start = out.room(room);
    char* next = start;
    const std::size_t altered = iconv(converter_, &input, &left, &next, &room);
    error = altered == static_cast<std::size_t>(-1) ? errno : 0;
    out.grow(next - start);
    line_ += from_ == utf8 ? std::count<const char*>(input_start, input, '\n')
                           : std::count(start, next, '\n');
    if (error == EILSEQ || (error == 0 && altered > 0)) refuse();
  }
  return text.size() - left;
}

void Recoder::finish(Buffer& out) {
  std::size_t room = padding;
  char* const start = out.room(room);
  char* next = start;
  if (iconv(converter_, nullptr, nullptr, &next, &room) != 0) refuse();
  out.grow(next - start);
}

void Recoder::refuse() const {
  if (from_ == utf8 && to_ != utf8) {
    fail(ErrorCode::bad_input, "{}, line {}: a character cannot be written in {}; use UTF-8", name_,
         line_, to_);
  }
  fail(ErrorCode::bad_input, "{}, line {}: this is not {} text; check --encoding", name_, line_,
       from_);
}

std::unique_ptr<Source> decode(std::unique_ptr<Lookahead> source, const std::string& encoding,
                               const std::string& name) {
  return std::make_unique<Decoder>(std::move(source), encoding, name);
}

}  // namespace howdah::rows
