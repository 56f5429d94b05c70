// pythia DATA EVENTS - top quark pairs at the LHC, as a large C++ physics program that allocates heavily.
#if __has_include(<Pythia8/Pythia.h>)
#include <Pythia8/Pythia.h>

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;

	Pythia8::Pythia pythia(argv[1], false);

	for (const char *setting : { "Beams:eCM = 13000", "Top:gg2ttbar = on", "Print:quiet = on" })
		pythia.readString(setting);
	if (!pythia.init())
		return 1;
	for (long left = std::strtol(argv[2], nullptr, 10); left > 0; left--)
		pythia.next();
}
#endif
