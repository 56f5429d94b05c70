/* private_library.c - finds libipp-private.so by the path of this library, and opens it with dlmopen(). */
#include "lib/loader/private_library.h"

#include "lib/loader/objects.h"
#include "lib/options/libraries.h"
#include "lib/process/log.h"
#include "lib/process/next.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>

const struct private_api *private_api;

void private_library_load(void)
{
	static char path[PATH_MAX];
	struct text text = TEXT_IN(path);
	const char *own = objects_own_path();

	text_format(&text, "%.*s%s" PRIVATE_FILE, (int)(text_base_name(own) - own), own,
		    strcmp(text_base_name(own), LIBRARIES_CORE) != 0 ? LIBRARIES_FOLDER : "");

	/* RTLD_NOW, since lazy binding would enter the loader from a signal handler. */
	void *handle = NEXT(dlmopen)(LM_ID_NEWLM, path, RTLD_NOW | RTLD_LOCAL);
	const struct private_api *api = handle ? dlsym(handle, PRIVATE_SYMBOL) : NULL;

	if (api && !strcmp(api->version, IPP_VERSION) && api->start()) {
		private_api = api;
		return;
	}
	const char *cause = dlerror();

	log_warning("stacks are cut to one frame and the dump is not compressed: %s",
		    cause ? cause : "libipp-private.so does not match the library, or has no memory");
}
