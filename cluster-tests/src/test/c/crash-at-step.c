/*
 * Preloaded into a process, kills it just before one of its durable steps: an fsync or a rename.
 *
 * The file that CRASH_COUNTDOWN names holds a byte for each step that is still let through. Nothing is counted until
 * that file exists.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void step(void) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  const char *countdown = getenv("CRASH_COUNTDOWN");
  struct stat file;
  pthread_mutex_lock(&lock);
  if (countdown && stat(countdown, &file) == 0 && (file.st_size == 0 || truncate(countdown, file.st_size - 1) != 0)) {
    unlink(countdown);
    kill(getpid(), SIGKILL);
  }
  pthread_mutex_unlock(&lock);
}

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

int fsync(int descriptor) {
  step();
  return NEXT(fsync)(descriptor);
}

int fdatasync(int descriptor) {
  step();
  return NEXT(fdatasync)(descriptor);
}

int rename(const char *from, const char *to) {
  step();
  return NEXT(rename)(from, to);
}
