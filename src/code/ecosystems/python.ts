// Python's conventions, with its built-in modules and the packages that go by another import name.
import { folderHolds, folderOf, foldersAbove, nameOf, seenFrom } from "../../core/paths";
import type { Codebase } from "../codebase";
import { normalised } from "../manifests/python";
import { ALL } from "../outline";
import { joined } from "../places";
import type { Conventions, PublicModule } from "./conventions";

/** `sys.stdlib_module_names` of 3.10 to 3.14, less those that start with an underscore. */
const STANDARD = `
  abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop
  base64 bdb binascii binhex bisect builtins bz2 calendar cgi cgitb chunk cmath cmd code codecs
  codeop collections colorsys compileall compression concurrent configparser contextlib
  contextvars copy copyreg cProfile crypt csv ctypes curses dataclasses datetime dbm decimal
  difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp
  fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob
  graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect io
  ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal
  math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath
  nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools pipes
  pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd pyclbr pydoc
  pydoc_data pyexpat py_compile queue quopri random re readline reprlib resource rlcompleter
  runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr
  socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string
  stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib
  tempfile termios textwrap this threading time timeit tkinter token tokenize tomllib trace
  traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu uuid
  venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile
  zipimport zlib zoneinfo`;

/** Every environment that pip made has these. */
const INSTALLERS = "pip setuptools pkg_resources";

/** An import's name, then the packages that supply it, the usual one first. */
const SUPPLIERS = `
  attr:attrs bs4:beautifulsoup4 bson:pymongo cv2:opencv-python,opencv-contrib-python
  Crypto:pycryptodome,pycrypto Cryptodome:pycryptodomex dateutil:python-dateutil dns:dnspython
  docx:python-docx dotenv:python-dotenv fitz:pymupdf gi:pygobject git:gitpython github:pygithub
  google.protobuf:protobuf googleapiclient:google-api-python-client grpc:grpcio jose:python-jose
  jwt:pyjwt kafka:kafka-python magic:python-magic mpl_toolkits:matplotlib
  multipart:python-multipart MySQLdb:mysqlclient nacl:pynacl OpenSSL:pyopenssl PIL:pillow
  pptx:python-pptx rest_framework:djangorestframework serial:pyserial skimage:scikit-image
  sklearn:scikit-learn slugify:python-slugify socks:pysocks telegram:python-telegram-bot usb:pyusb
  websocket:websocket-client win32api:pywin32 win32con:pywin32 wx:wxpython yaml:pyyaml zmq:pyzmq`;

const wordsOf = (text: string): string[] => text.trim().split(/\s+/);

const alwaysThere = new Set(wordsOf(`${STANDARD} ${INSTALLERS}`));

function suppliersOf(specifier: string): string[] {
  const rows = wordsOf(SUPPLIERS).map((row) => row.split(":"));
  return rows.find(([name]) => `${specifier}.`.startsWith(`${name}.`))?.[1]?.split(",") ?? [];
}

const SOURCE_ROOT = /^(src|lib|python)\//;
const NAMESPACES = /^(google\.cloud|google|azure|zope|jaraco|ruamel|opentelemetry|backports)\.\w+/;

/** What a package's name adds to its import's, as in python-dotenv and psycopg2-binary. */
const TRIMMINGS =
  /^(python|py|django|flask|pytest|types|apache)-|^py|-(python|py|binary|headless|cpu|gpu|sdk|client|core|slim|stubs)\d?\b|py$/g;

const topOf = (specifier: string): string => specifier.split(".")[0] ?? "";
const isInit = (path: string): boolean => nameOf(path).startsWith("__init__.");
const stemOf = (path: string): string => path.replace(/(\/__init__)?\.pyi?$/, "");
const filesFor = (stem: string): string[] => [
  `${stem}.py`,
  joined(stem, "__init__.py"),
  `${stem}.pyi`,
];

function resolve(code: Codebase, path: string, specifier: string): Promise<string | undefined> {
  const [, dots = "", rest = ""] = /^(\.*)(.*)/.exec(specifier) ?? [];
  const above = foldersAbove(path);
  const roots = dots
    ? above.slice(dots.length - 1, dots.length)
    : above.filter((folder) => nameOf(folder) === topOf(rest)).map(folderOf);
  const stems = roots.map((root) => joined(root, ...rest.split(".")));
  return code.firstFile(
    rest ? stems.flatMap(filesFor) : stems.map((stem) => joined(stem, "__init__.py")),
  );
}

/** The importable package or lone module that `path` belongs to, without an ending. */
async function topLevelOf(
  code: Codebase,
  path: string,
  folder: string,
  name: string,
): Promise<string | undefined> {
  const inside = seenFrom(folder, path);
  const root = SOURCE_ROOT.exec(inside)?.[0] ?? "";
  const first = stemOf(inside.slice(root.length).split("/")[0] ?? "");
  const top = joined(folder, root, first);
  if (root === "src/" || normalised(first) === normalised(name)) return top;
  return (await code.text(`${top}/__init__.py`)) === undefined ? undefined : top;
}

/** A package that re-exports its interface at the top does not make its other modules public. */
async function gathersInterface(code: Codebase, top: string): Promise<boolean> {
  const outline = await code.outline(`${top}/__init__.py`);
  return (
    outline?.reexports.some(({ name, isHidden }) => !isHidden || outline.listed?.includes(name)) ??
    false
  );
}

async function publicModules(code: Codebase, path: string): Promise<PublicModule[]> {
  const manifest = await code.packageOf("python", path);
  const top = await topLevelOf(code, path, manifest?.folder ?? "", manifest?.name ?? "");
  if (top === undefined) return [];
  const importNameOf = (file: string): string => seenFrom(folderOf(top), stemOf(file));
  const isHidden = (file: string): boolean =>
    /(^|\/)(_|internal\b|migrations\/)/.test(importNameOf(file));
  const packages = foldersAbove(path).filter((folder) => folderHolds(top, folder));
  // A private module is seen only through those that pass its names on.
  const nearby = isHidden(path) ? [...new Set([top, folderOf(path)])] : [];
  const neighbours = await Promise.all(
    nearby.map(async (folder) =>
      (await code.list(folder)).map((name) => joined(folder, name.replace(/\/$/, "/__init__.py"))),
    ),
  );
  const files = [path, ...packages.map((folder) => `${folder}/__init__.py`), ...neighbours.flat()];

  const isPublished = manifest !== undefined && !manifest.isPrivate;
  const isProgram = Object.keys(manifest?.commands ?? {}).length > 0;
  const promisesEveryModule = !isProgram && !(await gathersInterface(code, top));
  const moduleOf = async (file: string): Promise<PublicModule[]> => {
    const outline = await code.outline(file);
    const isDeclared = isInit(file) || outline?.listed !== undefined || stemOf(file) === top;
    if (!outline || !(isPublished || isDeclared)) return [];
    // A program often keeps its commands in an `__init__.py`, with the imports that they need.
    const isCode = isProgram && stemOf(file) !== top && !outline.listed && !outline.onlyReexports;
    const isPromised = (isDeclared && !isCode) || promisesEveryModule;
    return [{ key: importNameOf(file), path: file, isPrivate: !isPublished || !isPromised }];
  };
  const wanted = [...new Set(files)].filter((file) => /\.pyi?$/.test(file) && !isHidden(file));
  return (await Promise.all(wanted.map(moduleOf))).flat();
}

function packageFor(specifier: string): string | undefined {
  const top = topOf(specifier);
  if (top === "" || top.startsWith("_") || alwaysThere.has(top)) return undefined;
  return suppliersOf(specifier)[0] ?? normalised(NAMESPACES.exec(specifier)?.[0] ?? top);
}

function provides(packageName: string, specifier: string): boolean {
  const name = normalised(packageName);
  const core = (text: string): string => text.replaceAll(TRIMMINGS, "").replaceAll("-", "");
  const needed = [
    packageFor(specifier) ?? "",
    normalised(topOf(specifier)),
    ...suppliersOf(specifier),
  ];
  const isInNamespace = NAMESPACES.test(specifier) && name.startsWith(`${needed[0]}-`);
  return (
    isInNamespace || needed.some((one) => [one.replaceAll("-", ""), core(one)].includes(core(name)))
  );
}

async function isOwn(code: Codebase, path: string, specifier: string): Promise<boolean> {
  const top = topOf(specifier);
  const holdsIt = async (folder: string): Promise<boolean> => {
    const names = await code.list(folder);
    // A package's own parts are not imported by their bare names.
    if (folder !== "" && names.includes("__init__.py")) return false;
    if (names.some((name) => name.startsWith(`${top}.py`))) return true;
    const inside = names.includes(`${top}/`) ? await code.list(joined(folder, top)) : [];
    if (inside.some((name) => /\.pyi?$|\/$/.test(name))) return true;
    const roots = names.filter((name) => SOURCE_ROOT.test(name));
    return (await Promise.all(roots.map((root) => holdsIt(joined(folder, root))))).includes(true);
  };
  return (await Promise.all(foldersAbove(path).map(holdsIt))).includes(true);
}

export const python: Conventions = {
  resolve,
  publicModules,
  packageFor,
  provides,
  isOwn,
  /** A package's `__init__.py` is there to gather its own parts. */
  async isEntryPoint(_code, path, { reexports, listed }) {
    const own = nameOf(folderOf(path));
    const passedOn = reexports.filter(
      ({ name, isHidden }) => !isHidden || name === ALL || listed?.includes(name),
    );
    return (
      isInit(path) &&
      passedOn.every(({ from }) => /^\.(?!\.)/.test(from) || from.split(".").includes(own))
    );
  },
};
