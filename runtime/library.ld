/* The sections of CodeSpace.cpp. The other load address starts a segment, which is then not writable. */
SECTIONS { .calltailor.frames : { KEEP(*(.calltailor.frames)) } } INSERT AFTER .eh_frame_hdr;
SECTIONS {
  .calltailor.before ALIGN(4096) (NOLOAD) : AT(ADDR(.calltailor.before) + 0x10000000) { KEEP(*(.calltailor.before)) }
  .calltailor.code (NOLOAD) : { KEEP(*(.calltailor.code)) }
  .calltailor.after (NOLOAD) : { KEEP(*(.calltailor.after)) }
} INSERT AFTER .bss;
