#include "base/buffer.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <new>

#include "base/error.hpp"
#include "base/mapping_cache.hpp"

namespace quern {
namespace {

constexpr std::size_t kHugePage = 2 << 20;
/// Blocks of this size or more are mapped directly. malloc would either hold on to them once freed,
/// or map them without huge pages.
constexpr std::size_t kSmallestMapping = 120 << 10;

std::size_t mapped_length(std::size_t size) {
  static const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  return (size + Memory::kPadding + page - 1) / page * page;
}

char* map_pages(std::size_t length) {
  void* start = ::mmap(nullptr, length, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    throw SystemError(
        errno, formatted("cannot allocate {} (try a lower quern.memory)", human_bytes(length)));
  }
  return static_cast<char*>(start);
}

/// Maps `length` bytes whose huge pages begin `lead` bytes in.
char* map_huge_pages(std::size_t length, std::size_t lead) {
  char* wide = map_pages(length + kHugePage);
  const std::size_t before = -(reinterpret_cast<std::uintptr_t>(wide) + lead) % kHugePage;
  char* start = wide + before;
  if (before != 0) ::munmap(wide, before);
  ::munmap(start + length, kHugePage - before);
  ::madvise(start, length, MADV_HUGEPAGE);
  return start;
}

}  // namespace

Memory::Memory(std::size_t size, Use use) : size_(size) {
  constexpr std::size_t kSmallPagesFirst = 256 << 10;
  if (size < kSmallestMapping) {
    data_ = new char[size + kPadding];
  } else if (size < kHugePage) {
    data_ = MappingCache::take(mapped_length(size));
    if (data_ == nullptr) data_ = map_pages(mapped_length(size));
  } else {
    data_ = map_huge_pages(mapped_length(size), use == Use::kGrowing ? kSmallPagesFirst : 0);
  }
}

Memory Memory::zeroed(std::size_t size, Use use) {
  if (size >= kSmallestMapping && size < kHugePage) {
    // New pages are zero already, whereas those of a cached mapping are not.
    Memory fresh;
    fresh.data_ = map_pages(mapped_length(size));
    fresh.size_ = size;
    return fresh;
  }
  Memory memory(size, use);
  if (size < kSmallestMapping) std::memset(memory.data(), 0, size);
  return memory;
}

void Memory::discard() const {
  if (size_ >= kSmallestMapping) ::madvise(data_, mapped_length(size_), MADV_DONTNEED);
}

Memory::~Memory() {
  if (size_ < kSmallestMapping) {
    delete[] data_;
  } else {
    MappingCache::release({data_, mapped_length(size_)});
  }
}

void Buffer::grow(std::size_t needed) {
  Memory larger(std::max({needed, 2 * capacity(), std::size_t{256}}), Memory::Use::kGrowing);
  view().copy(larger.data(), size_);
  memory_ = std::move(larger);
}

}  // namespace quern
