project('consumer', 'c', default_options: ['optimization=2'])
executable('consumer', 'main.c', dependencies: dependency('calltailor'))
