// For LD_PRELOAD: writes each address that a program connects to, and each name that it looks up,
// to the file that HOWDAH_CONTACTS names. All but loopback is refused before a packet is sent.

#include <arpa/inet.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <string>

namespace {

bool record_and_allow(const std::string& host) {
  const char* file = std::getenv("HOWDAH_CONTACTS");  // NOLINT(concurrency-mt-unsafe)
  if (file == nullptr) std::abort();
  const int fd = ::open(file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  const std::string line = host + '\n';
  if (::write(fd, line.data(), line.size()) < 0) std::abort();
  ::close(fd);
  return host == "127.0.0.1" || host == "::1" || host == "localhost";
}

template <class Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

extern "C" [[gnu::visibility("default")]] int connect(int fd, const sockaddr* to, socklen_t size) {
  if (to->sa_family == AF_INET || to->sa_family == AF_INET6) {
    std::array<char, NI_MAXHOST> host{};
    ::getnameinfo(to, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
    if (!record_and_allow(host.data())) {
      errno = ENETUNREACH;
      return -1;
    }
  }
  return original<decltype(connect)>("connect")(fd, to, size);
}

extern "C" [[gnu::visibility("default")]] int getaddrinfo(const char* name, const char* service,
                                                          const addrinfo* hints, addrinfo** found) {
  if (name != nullptr && !record_and_allow(name)) return EAI_NONAME;
  return original<decltype(getaddrinfo)>("getaddrinfo")(name, service, hints, found);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
