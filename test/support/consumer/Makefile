CFLAGS = -O2 $(shell pkg-config --cflags calltailor)
main: main.c
