CXX := "$(shell pkg-config --variable=kilnc kiln)" $(CXX)
CC := "$(shell pkg-config --variable=kilnc kiln)" $(CC)
CPPFLAGS := $(shell pkg-config --cflags kiln) -MMD
LDLIBS := $(shell pkg-config --libs kiln)

app: app.o twin.o helper.o weight.o
	$(CXX) $^ $(LDLIBS) -o $@

-include *.d
