#include "orders.h"

#include <iostream>

int main() {
  nlohmann::json Orders = makeOrders(2000), Report;
  for (int Round = 0; Round < 10; ++Round) {
    Orders.erase(Orders.begin());
    Report[std::to_string(Round)] = totalOf(Orders);
  }
  std::cout << Report.dump(2) << '\n';
}
