# The layers, from the bottom up. Each is compiled once, for both plugins.
calltailor_add_layer(support USES common)
calltailor_add_layer(analysis USES support)
calltailor_add_layer(evaluate USES analysis)
calltailor_add_layer(specialize USES evaluate)
calltailor_add_layer(implement USES specialize)
calltailor_add_layer(internalize USES specialize)
calltailor_add_layer(eliminate USES specialize)
calltailor_add_layer(machine USES specialize)
calltailor_add_layer(embed USES machine)
calltailor_add_layer(launch USES specialize)
calltailor_add_layer(pipeline USES implement internalize eliminate embed launch)

calltailor_add_plugin(calltailor-passes calltailor-passes PassPlugin.cpp)
