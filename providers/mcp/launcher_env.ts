/** A launcher gets the server's variables under this prefix, so that none of them affects it. */
export const SERVER_ENV_PREFIX = "PTC_SERVER_";

/**
 * Given this variable, our launcher writes to stderr its value, the id of the server's group, and
 * its value again. It has no pipe but those that the server shares.
 */
export const GROUP_MARK_ENV = "PTC_GROUP_MARK";
