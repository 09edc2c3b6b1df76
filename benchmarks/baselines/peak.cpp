// Runs a command and prints its peak memory in bytes to standard error. A process starts with its
// parent's peak, so the parent has to be as small as this one.
#include <cstdio>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int, char** arguments) {
    if (fork() == 0) execv(arguments[1], arguments + 1), _exit(127);
    int status;
    rusage usage;
    wait3(&status, 0, &usage);
#ifndef __APPLE__
    usage.ru_maxrss *= 1024;
#endif
    fprintf(stderr, "%ld\n", usage.ru_maxrss);
    return status != 0;
}
