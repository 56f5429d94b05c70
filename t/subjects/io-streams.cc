// io-streams.cc - C++ streams on files and on cout. With an argument, cout has a buffer of its own.
#include <fstream>
#include <iostream>
#include <string>

int main(int argc, char **)
{
	std::ios::sync_with_stdio(argc < 2);
	std::ofstream out("numbers");

	for (int i = 0; i < 20000; i++)
		out << i << (i % 100 ? ' ' : '\n');
	out << std::string(100000, 'x') << std::endl;

	std::ifstream in("numbers");

	for (std::string word; in >> word;)
		std::cout << word << '\n';
	std::cerr << "done" << std::endl;
}
