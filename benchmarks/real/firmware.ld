ENTRY(reset)
SECTIONS {
  .text 0 : { KEEP(*(.vectors)) *(.text* .rodata*) }
  .data 0x20000000 : { *(.data* .bss*) }
  /DISCARD/ : { *(.ARM.exidx*) }
}
