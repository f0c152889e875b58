// Solves small dense systems. With an argument, repeats that many times.
#include <cstdio>
#include <eigen3/Eigen/Dense>

int main(int count, char **arguments) {
  double total = 0;
  for (long turn = count > 1 ? std::strtol(arguments[1], nullptr, 10) : 1; turn > 0; --turn) {
    const Eigen::MatrixXd noise = Eigen::MatrixXd::Random(24, 24);
    const Eigen::MatrixXd square = noise * noise.transpose() + Eigen::MatrixXd::Identity(24, 24);
    total += square.llt().solve(Eigen::VectorXd::Ones(24)).sum();
  }
  std::printf("%.6f\n", total);
}
