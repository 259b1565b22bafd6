# Reads and prints the text format of helpers.porting: name sizes : numbers, row by row.
# PDL stores numbers in that same order, but lists the sizes in reverse.
use strict;
use warnings;
use PDL;

sub load {
    my ($path) = @_;
    defined $path or die "usage: perl $0 INPUTS\n";
    open my $file, '<', $path or die "$path: $!\n";
    my %arrays;
    for (grep /\S/, <$file>) {
        my ($head, $body) = split /:/;
        my ($name, @shape) = split ' ', $head;
        my $flat = pdl(double, [map { 0 + $_ } split ' ', $body]);
        $arrays{$name} = @shape ? $flat->reshape(reverse @shape) : pdl($flat->at(0));
    }
    return %arrays;
}

sub emit {
    while (my ($name, $value) = splice @_, 0, 2) {
        my $array = pdl($value);
        my @numbers = map { sprintf '%.17g', $_ } $array->list;
        print join(' ', $name, reverse($array->dims), ':', @numbers), "\n";
    }
}

1;
