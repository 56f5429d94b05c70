// A program with a known heap. Two functions fill a vector<string> each, through the same templates, one
// reads lines from a stream, and one leaks 1000 bytes beside what the runtimes keep.
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

std::vector<std::string> names, labels, lines;
void *volatile lost;

void load_names()
{
	for (int i = 0; i < 300; i++)
		names.emplace_back(1000, 'n');
}

void load_labels()
{
	for (int i = 0; i < 4000; i++)
		labels.emplace_back(1, 'l');
}

void read_lines(std::istream &in)
{
	for (lines.resize(1); in >> lines[0];)
		continue;
}

void leak()
{
	lost = std::malloc(1000);
}

int main()
{
	std::istringstream in(std::string(20000, 'x'));
	load_names();
	load_labels();
	read_lines(in);
	leak();
}
