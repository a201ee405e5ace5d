CREATE TABLE `_restore_pieces` (
	`upload` text NOT NULL,
	`position` integer NOT NULL,
	`text` text NOT NULL,
	`at` integer NOT NULL,
	PRIMARY KEY(`upload`, `position`)
);
--> statement-breakpoint
CREATE TABLE `hosts` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`tokenHash` text NOT NULL,
	`publicKey` text,
	`inventory` text,
	`learnt` text,
	`createdAt` integer NOT NULL,
	`connectedAt` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `hosts_name_unique` ON `hosts` (`name`);--> statement-breakpoint
CREATE UNIQUE INDEX `hosts_tokenHash_unique` ON `hosts` (`tokenHash`);