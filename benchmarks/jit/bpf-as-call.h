// A run-time copy cannot be inlined into its caller. For a like comparison, neither is a compile-time one.
struct bpf_insn;
__attribute__((noinline)) unsigned pcap_filter(const struct bpf_insn *, const unsigned char *, unsigned, unsigned);
