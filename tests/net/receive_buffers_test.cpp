#include "net/receive_buffers.hpp"

#include <gtest/gtest.h>

#include <memory>
#include <random>
#include <set>
#include <vector>

namespace wattmark::net {
namespace {

using namespace std::chrono_literals;

// Takes buffers from the ring as the kernel does.
class ReceiveRing : public ::testing::Test {
 protected:
  std::uint16_t on_offer() const { return buffers_->ring()[0].resv - head_; }

  void wake(std::size_t events, Duration after) {
    std::vector<std::uint16_t> taken;
    for (; events > 0 && on_offer() > 0; --events) {
      taken.push_back(buffers_->ring()[head_++ % ReceiveBuffers::most].bid);
      buffers_->bytes(taken.back())[0] = 'x';
    }
    ASSERT_EQ(std::set(taken.begin(), taken.end()).size(), taken.size()) << "a buffer was offered twice";
    for (const std::uint16_t id : taken) {
      ASSERT_EQ(buffers_->bytes(id)[0], 'x') << "a buffer in use was released";
      buffers_->give_back(id);
    }
    buffers_->follow_demand(static_cast<unsigned>(taken.size()), now_ += after);
    buffers_->publish();
    ASSERT_GE(on_offer(), buffers_->wanted());
    ASSERT_LE(on_offer(), ReceiveBuffers::most);
  }

  std::unique_ptr<ReceiveBuffers> buffers_ = std::make_unique<ReceiveBuffers>();
  std::uint16_t head_ = 0;
  Instant now_{};
};

TEST_F(ReceiveRing, GivesBackTheMemoryOfABurst) {
  for (int step = 0; step < 6; ++step) wake(1024, 1ms);
  EXPECT_EQ(on_offer(), 1024);
  EXPECT_EQ(buffers_->bytes(1000)[0], 'x');
  for (int step = 0; step < 700; ++step) wake(8, 100ms);
  EXPECT_EQ(on_offer(), 64);
  EXPECT_EQ(buffers_->bytes(1000)[0], '\0');
}

TEST_F(ReceiveRing, KeepsWhatRegularBurstsNeed) {
  for (int step = 0; step < 100; ++step) {
    wake(step % 5 == 0 ? 200 : 1, 1s);
    if (step > 10) {
      ASSERT_EQ(buffers_->wanted(), 512);
    }
  }
}

TEST_F(ReceiveRing, StaysWholeUnderAnyDemand) {
  std::mt19937 random(1);
  for (int step = 0; step < 3000 && !HasFailure(); ++step)
    wake(random() % (step / 50 % 2 == 0 ? 1200 : 20), std::chrono::seconds(random() % 4));
}

}  // namespace
}  // namespace wattmark::net
