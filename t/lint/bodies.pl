#!/usr/bin/perl
# bodies.pl FILE - prints a file of tests with the body of each check unquoted, so that shellcheck can read it.
# Every line keeps its number.
use strict;
use warnings;

my $piece = qr/'[^']*'|"(?:\\.|[^"\\])*"|\\'/s;
my $word  = qr/(?:$piece)+/;

sub unquoted {
    my ($quoted) = @_;
    return join '', map { /^\\/ ? "'" : substr $_, 1, -1 } $quoted =~ /($piece)/g;
}

local $/;
my $text = <>;
$text =~ s/\b(check(?:_full|_with [-:\w]+|_if $word $word)? $word) ($word)$/"$1 && ( " . unquoted($2) . ' )'/gme;
print $text;
